package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/triggers/change"
)

// material is an artifact that has been read, before masking.
type material struct {
	subject consult.Subject
	content string
	// paths are the files that it is, or is about.
	paths []string
	// oversized is set for a slice that is too large to review. It has no content.
	oversized bool
}

func textMaterial(kind consult.Kind, name, content string) material {
	sum := sha256.Sum256([]byte(content))
	return material{subject: consult.Subject{Kind: kind, Name: masked(name), Digest: hex.EncodeToString(sum[:])}, content: content}
}

// readArtifact reads a file or a stream whole, or refuses it.
func (e *Engine) readArtifact(a Artifact) (material, error) {
	if a.Content != nil {
		if strings.TrimSpace(a.Name) == "" {
			return material{}, unnamedStream()
		}
		return readText(a.Content, e.relative(strings.TrimSpace(a.Name)))
	}
	file := a.Path
	if !filepath.IsAbs(file) {
		file = filepath.Join(e.w.Dir(), file)
	}
	name := e.relative(file)
	if e.w.Confined() && (!filepath.IsLocal(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")) {
		return material{}, badInput("outside_project", "the artifact %s is outside the project", a.Path).WithHint("name a file in the working tree, or pass the text itself")
	}
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return material{}, unreadable(a.Path, err)
	case info.IsDir() || !info.Mode().IsRegular() && e.w.Confined():
		return material{}, badInput("bad_artifact", "the artifact %s is not a file", a.Path).
			WithHint("one consult reviews one artifact: name a file, or leave --artifact out to review the change")
	case !info.Mode().IsRegular() && a.Name != "":
		name = e.relative(a.Name) // A pipe, whose own name means nothing.
	}
	f, err := os.Open(file)
	if err != nil {
		return material{}, unreadable(a.Path, err)
	}
	defer f.Close()
	m, err := readText(f, name)
	if err == nil && !info.Mode().IsRegular() && a.Name == "" {
		return m, unnamedStream()
	}
	if spelled, relErr := filepath.Rel(e.w.Root(), file); relErr == nil && filepath.IsLocal(spelled) && filepath.ToSlash(spelled) != name {
		m.paths = append(m.paths, filepath.ToSlash(spelled)) // A link into a gate counts too.
	}
	return m, err
}

func unnamedStream() error {
	return badInput("usage", "an artifact from a stream needs a name").WithHint("add --name, and keep it the same from round to round")
}

func unreadable(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return badInput("bad_artifact", "cannot read the artifact %s: %w", name, err).WithHint("check the path; it is relative to the current directory")
}

func readText(r io.Reader, name string) (material, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxArtifact+1))
	if err != nil {
		return material{}, unreadable(name, err)
	}
	if len(data) > MaxArtifact {
		return material{}, tooLarge(name)
	}
	m := textMaterial(consult.File, name, string(data))
	m.paths = []string{name}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), bytes.TrimPrefix(data, []byte("\uFEFF")))
	m.content = string(text)
	switch {
	case err != nil || strings.ContainsRune(m.content, 0):
		return m, badInput("not_text", "the artifact %s is binary: it holds a NUL byte", name).WithHint("send a text form of it")
	case !isText(m.content):
		return m, badInput("not_text", "the artifact %s is not valid UTF-8", name).WithHint("convert it, for example with `iconv -f latin1 -t utf-8`")
	case strings.TrimSpace(m.content) == "":
		return m, badInput("empty_artifact", "the artifact %s is empty", name).WithHint("give the advisor something to review")
	}
	return m, nil
}

func tooLarge(name string) error {
	return badInput("too_large", "the artifact %s is too large: the limit is %d KiB", name, MaxArtifact>>10).
		WithHint("split the work, or pass the part that the question is about with --artifact; counsel never trims one")
}

// relative gives every spelling of a path one name: from the root, through any
// links, with forward slashes. A path outside the project stays absolute, and a
// name that is no file stays as it is.
func (e *Engine) relative(name string) string {
	file := name
	if !filepath.IsAbs(file) {
		file = filepath.Join(e.w.Dir(), file)
	}
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil && !filepath.IsAbs(name) {
		return change.Quote(path.Clean(filepath.ToSlash(name)))
	} else if err != nil {
		resolved = file
	}
	if rel, err := filepath.Rel(e.w.Root(), resolved); err == nil && filepath.IsLocal(rel) {
		resolved = rel
	}
	return change.Quote(filepath.ToSlash(resolved))
}
