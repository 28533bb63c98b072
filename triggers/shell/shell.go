// Package shell reads a command line, without running it, for what an agent
// meant by it: which program matters, on which paths, and what its exit status
// says.
//
// It is not part of the Go API that counsel offers; use package engine.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/counsel/counsel/triggers/streak"
)

// maxLine bounds what is parsed, and with that the parser's recursion.
const maxLine = 64 << 10

// Command is one simple command of a line.
type Command struct {
	Kind streak.Kind
	// Program is the program and its subcommand, such as "go test".
	Program string
	// Dir is where it runs, if `cd` has moved it from where the line started.
	Dir string
	// Operands are the arguments that may be paths; of an edit, the files written.
	Operands []string
	// Pattern is what a search looks for.
	Pattern string
	// Pushes are the revisions that a `git push` sends.
	Pushes []string

	// filler is echo and its like, which matter only when they are alone.
	filler bool
	// piped reads another command's output.
	piped bool
	// masked can fail without the line failing.
	masked     bool
	background bool
}

// Line is the simple commands of a command line, in order.
type Line []Command

// Parse reads a command line up to its first syntax error.
func Parse(line string) Line {
	var w walker
	w.script(line[:min(len(line), maxLine)], position{})
	return w.line
}

// Main returns the command that the line was written for: in
// `cd api && go test ./... | tail`, the test.
func (l Line) Main() Command {
	main := Command{Kind: streak.Other}
	for i, c := range l {
		if i == 0 || c.weight() > main.weight() || c.weight() == main.weight() && !c.filler && !c.piped {
			main = c
		}
	}
	return main
}

func (c Command) weight() int {
	if c.filler {
		return 0
	}
	return slices.Index([]streak.Kind{streak.Other, streak.Read, streak.Search, streak.Edit, streak.Commit, streak.Command}, c.Kind) + 1
}

// position is where a command stands in its line.
type position struct {
	piped, masked, background bool
	depth                     int
}

type walker struct {
	line Line
	dir  string
}

func (w *walker) script(text string, at position) {
	if at.depth++; at.depth > 3 {
		return
	}
	var statements []*syntax.Stmt
	for s, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			break
		}
		statements = append(statements, s)
	}
	w.list(statements, at)
}

func (w *walker) list(statements []*syntax.Stmt, at position) {
	for i, s := range statements {
		here := at
		here.masked = at.masked || i < len(statements)-1
		w.statement(s, here)
	}
}

// aside reads statements whose `cd` does not outlast them.
func (w *walker) aside(read func()) {
	dir := w.dir
	read()
	w.dir = dir
}

func (w *walker) statement(s *syntax.Stmt, at position) {
	if s == nil {
		return
	}
	at.background = at.background || s.Background
	masked := at
	masked.masked = true
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(c, s.Redirs, at)
	case *syntax.BinaryCmd:
		left, right := masked, at
		if c.Op == syntax.AndStmt {
			left = at
		}
		right.piped = c.Op == syntax.Pipe || c.Op == syntax.PipeAll
		w.statement(c.X, left)
		w.statement(c.Y, right)
	case *syntax.Subshell:
		w.aside(func() { w.list(c.Stmts, at) })
	case *syntax.Block:
		w.list(c.Stmts, at)
	case *syntax.TimeClause:
		w.statement(c.Stmt, at)
	case *syntax.ForClause:
		w.list(c.Do, at)
	case *syntax.WhileClause:
		w.list(c.Cond, masked)
		w.list(c.Do, at)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.list(c.Cond, masked)
			w.list(c.Then, at)
		}
	}
}

func (w *walker) call(call *syntax.CallExpr, redirects []*syntax.Redirect, at position) {
	args := make([]string, len(call.Args))
	for i, word := range call.Args {
		args[i] = literal(word.Parts, false)
	}
	if args = unwrap(args); len(args) == 0 {
		return
	}
	if script, ok := inlineScript(args); ok {
		w.aside(func() { w.script(script, at) })
		return
	}
	if args[0] == "cd" || args[0] == "pushd" {
		w.dir = within(w.dir, args[len(args)-1])
		return
	}
	c := classify(args, at.piped)
	c.Dir = within(w.dir, c.Dir)
	c.piped, c.masked, c.background = at.piped, at.masked, at.background
	for _, r := range redirects {
		writes := (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && r.N == nil
		if target := literal(r.Word.Parts, false); writes && (c.filler || c.Program == "cat") && !strings.HasPrefix(target, "/dev/") {
			c.Kind, c.Operands, c.filler = streak.Edit, []string{target}, false
		}
	}
	w.line = append(w.line, c)
}

func within(dir, next string) string {
	if path.IsAbs(next) || len(next) > 1 && next[1] == ':' {
		return next
	}
	return path.Join(dir, next)
}

// literal is a word without its quotes, or "" if only running it would tell.
func literal(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if p.Value[i] == '\\' && i+1 < len(p.Value) && (!quoted || strings.IndexByte("\"\\$`", p.Value[i+1]) >= 0) {
					i++
				}
				b.WriteByte(p.Value[i])
			}
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			inner := literal(p.Parts, true)
			if inner == "" && len(p.Parts) > 0 {
				return ""
			}
			b.WriteString(inner)
		default:
			return ""
		}
	}
	return b.String()
}
