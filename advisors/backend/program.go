package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counsel/counsel/advisors/backend/internal/child"
	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/policies"
)

// program is what the backends that start a process have in common.
type program struct {
	cfg  policies.Backend
	env  environ
	argv []string
}

func newProgram(cfg policies.Backend, env environ) program {
	p := program{cfg: cfg, env: env, argv: cfg.Command}
	if len(p.argv) == 0 {
		p.argv = []string{string(cfg.Type)}
	}
	return p
}

func (p program) check() error {
	if _, err := p.env.lookPath(p.argv[0]); err != nil {
		return err
	}
	return p.env.checkKey(p.cfg.APIKeyEnv)
}

// run starts the program with spec's arguments and variables added to its own.
func (p program) run(ctx context.Context, spec child.Spec) (child.Output, error) {
	path, err := p.env.lookPath(p.argv[0])
	if err != nil {
		return child.Output{}, err
	}
	spec.Path = path
	spec.Args = slices.Concat(p.argv[1:], spec.Args, p.cfg.Args)
	spec.Env = slices.Concat(p.env, spec.Env, []string{"COUNSEL_ADVISOR=1"})
	out, err := child.Run(ctx, spec)
	switch {
	case errors.Is(err, child.ErrTooMuchOutput):
		return child.Output{}, errTooLarge
	case err != nil:
		return out, fmt.Errorf("%s: %w", filepath.Base(p.argv[0]), err)
	}
	return out, nil
}

// command is the backend that is any program: the prompt goes to its standard
// input, and its standard output is the reply.
type command struct{ program }

func (c command) ask(ctx context.Context, req Request) (Response, error) {
	stdin := req.Prompt
	if req.System != "" {
		stdin = strings.TrimRight(req.System, "\n") + "\n\n" + req.Prompt
	}
	out, err := c.run(ctx, child.Spec{Stdin: stdin, MaxStdout: reply.MaxBytes})
	if err == nil && len(bytes.TrimSpace(out.Stdout)) == 0 {
		err = errEmpty
	}
	if err != nil {
		return Response{}, because(err, cmp.Or(strings.TrimSpace(string(out.Stderr)), string(out.Stdout)))
	}
	return Response{Text: string(out.Stdout)}, nil
}

// systemFile holds the system prompt in an agent program's directory. A file has
// no length limit or quoting rules, and does not show in the process list.
const systemFile = "system.md"

// An invocation is one isolated run of an agent program.
type invocation struct {
	args  []string
	env   []string
	files map[string]string // to write into its directory
}

// option adds a flag, unless its value is empty.
func (in *invocation) option(flag, value string) {
	if value != "" {
		in.args = append(in.args, flag, value)
	}
}

// setenv sets a variable, unless its value is empty.
func (in *invocation) setenv(name, value string) {
	if value != "" {
		in.env = append(in.env, name+"="+value)
	}
}

// runIsolated runs an agent program in a fresh directory, where it finds no
// project settings and nothing to read.
func (p program) runIsolated(ctx context.Context, req Request, prepare func(dir string) invocation) (child.Output, error) {
	dir, err := p.env.scratchDir()
	if err != nil {
		return child.Output{}, fmt.Errorf("make a directory for the advisor: %w", err)
	}
	defer os.RemoveAll(dir)

	in := prepare(dir)
	files := map[string]string{systemFile: cmp.Or(req.System, "Answer the request.")} // codex refuses an empty one
	maps.Copy(files, in.files)
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			return child.Output{}, fmt.Errorf("prepare the advisor's directory: %w", err)
		}
	}
	in.setenv("PWD", dir)
	// Fixed text comes first, since a leading "/" would be taken as a command.
	return p.run(ctx, child.Spec{Dir: dir, Args: in.args, Env: in.env, Stdin: "Request:\n\n" + req.Prompt, MaxStdout: maxWireBytes})
}

// retries is how often a failed request is repeated.
func retries(cfg policies.Backend) int {
	if cfg.Retries != nil {
		return max(*cfg.Retries, 0)
	}
	return 2
}

// jsonLines yields the lines of out that decode as a T. Others are warnings, or
// events in a shape that we have no use for.
func jsonLines[T any](out []byte) iter.Seq[T] {
	return func(yield func(T) bool) {
		for line := range bytes.Lines(out) {
			var event T
			if json.Unmarshal(line, &event) == nil && !yield(event) {
				return
			}
		}
	}
}

// errNoResult stands for an agent program that exited with status 0 but no answer.
var errNoResult = errors.New("the program gave no answer")
