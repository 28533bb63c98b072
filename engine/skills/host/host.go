// Package host has what a program needs to serve a skill library from another process, as counsel's daemon does. A
// program that only routes needs none of it.
package host

import (
	"github.com/counsel/counsel/engine/internal/router"
	"github.com/counsel/counsel/engine/internal/workspace"
	"github.com/counsel/counsel/engine/project"
)

// Site is where a library is.
type Site struct {
	// Index is the path that its index has, or would have. Each list of folders has its own, so it names the library.
	Index string
	// Paths are its extra folders, made absolute, and Env the environment that its other folders and its settings come from.
	Paths, Env []string

	w *workspace.Workspace
}

// Of locates the library of skills.New(p, skills.WithPaths(paths...)). It does no I/O.
func Of(p *project.Project, paths ...string) Site {
	w := (*workspace.Workspace)(p)
	extra := router.Paths{}.With(w, paths...)
	return Site{router.New(w, router.Options{Paths: extra}).IndexPath(), extra, append([]string{}, w.Env()...), w}
}

// DaemonWanted reports whether the user's settings say `daemon: on`. Settings that cannot be read do not.
func (s Site) DaemonWanted() bool {
	config, err := s.w.Config()
	return err == nil && bool(config.Daemon)
}

// Prepare checks the extra folders, and creates the folder of the index, for files that are kept beside it.
func (s Site) Prepare() error {
	if err := router.Paths(s.Paths).Check(); err != nil {
		return err
	}
	_, err := s.w.StateFile("skills")
	return err
}
