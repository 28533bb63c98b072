// Package project opens the project that every other part of counsel's Go API
// works on.
package project

import (
	"context"
	"os"

	"github.com/counsel/counsel/engine/internal/workspace"
)

// Project is a working tree with its settings and its store. Settings are read
// once, when first needed; open the project again to see later edits. It is safe
// for concurrent use.
type Project workspace.Workspace

// Options say which project to open, and as whom. The zero value opens the
// current directory as the counsel command would.
type Options struct {
	// Dir is any directory inside the project.
	Dir string
	// Env is the environment, as from os.Environ, which is used if Env is nil. It
	// locates the user config, holds COUNSEL_* settings and keys, and is passed to
	// git and to backends.
	Env []string
	// Store overrides the `store` setting.
	Store string
	// Trusted allows what only a maintainer does, as COUNSEL_TRUSTED=1 does.
	Trusted bool
	// Confined is for a caller that acts for a model: nothing is trusted, whatever
	// Trusted and Env say, and an artifact's path cannot leave the project.
	Confined bool
}

// Open finds the project around opts.Dir. It creates nothing.
func Open(ctx context.Context, opts Options) (*Project, error) {
	if opts.Env == nil {
		opts.Env = os.Environ()
	}
	w, err := workspace.Open(ctx, opts.Dir, opts.Env, map[string]string{"store": opts.Store}, opts.Trusted)
	if err != nil {
		return nil, err
	}
	if opts.Confined {
		w.Confine()
	}
	return (*Project)(w), nil
}

// Root is the top of the working tree.
func (p *Project) Root() string { return (*workspace.Workspace)(p).Root() }

// StateDir is the folder of local state, which may not exist yet.
func (p *Project) StateDir() string { return (*workspace.Workspace)(p).StateDir() }

// Close releases the project's databases.
func (p *Project) Close() error { return (*workspace.Workspace)(p).Close() }
