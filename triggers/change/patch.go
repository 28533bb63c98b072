package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding/unicode"

	"github.com/counsel/counsel/triggers/git"
)

// ErrTooLarge means that a patch is over its limit, or holds a text file over 8 MB.
var ErrTooLarge = errors.New("the change is too large to review")

// maxText is the largest text file that is compared.
const maxText = 8 << 20

// Patch renders rows of this change as a unified diff in valid UTF-8.
//
// It compares the objects that the rows name, and does so itself, so that no
// attribute, diff driver or later edit can alter what a reviewer sees.
func (c *Change) Patch(ctx context.Context, rows []Row, limit int) (string, error) {
	objects, err := c.Objects(ctx)
	if err != nil {
		return "", err
	}
	defer objects.Close()
	var patch strings.Builder
	for _, row := range rows {
		before, after, err := readSides(objects, row)
		if err != nil {
			return "", err
		}
		if before.tooLarge || after.tooLarge {
			return "", ErrTooLarge
		}
		if writeRow(&patch, row, before, after); patch.Len() > limit {
			return "", ErrTooLarge
		}
	}
	return patch.String(), nil
}

// Lines visits each added and removed line, without its sign, until visit
// returns false. It passes over binaries, and text files over 8 MB.
func (c *Change) Lines(ctx context.Context, visit func(path, line string) bool) error {
	if len(c.Rows) == 0 {
		return nil
	}
	objects, err := c.Objects(ctx)
	if err != nil {
		return err
	}
	defer objects.Close()
	for _, row := range c.Rows {
		before, after, err := readSides(objects, row)
		if err != nil {
			return err
		}
		if before.tooLarge || after.tooLarge {
			continue
		}
		for line := range strings.Lines(hunks(before, after)) {
			if (line[0] == '+' || line[0] == '-') && !visit(row.Path, strings.TrimRight(line[1:], "\r\n")) {
				return nil
			}
		}
	}
	return nil
}

// side is a path's content before or after the change.
type side struct {
	text             []byte
	size             int64
	binary, tooLarge bool
}

func readSides(objects *git.Objects, row Row) (before, after side, err error) {
	if row.OldID == row.NewID {
		return before, after, nil
	}
	if before, err = readSide(objects, row.OldMode, row.OldID); err == nil {
		after, err = readSide(objects, row.NewMode, row.NewID)
	}
	if err != nil {
		err = fmt.Errorf("read %s: %w", Quote(row.Path), err)
	}
	return before, after, err
}

func readSide(objects *git.Objects, mode, id string) (side, error) {
	switch mode {
	case modeAbsent:
		return side{}, nil
	case modeSubmodule:
		return side{text: []byte("Subproject commit " + id + "\n")}, nil
	}
	object, err := objects.Read(id, maxText)
	if err != nil {
		return side{}, err
	}
	text := object.Data
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		// Database tools on Windows save scripts as UTF-16.
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(text); err == nil && !bytes.ContainsRune(decoded, utf8.RuneError) {
			text = decoded
		}
	}
	if isBinary(text) {
		return side{size: object.Size, binary: true}, nil
	}
	return side{text: text, size: object.Size, tooLarge: !object.Whole()}, nil
}

// isBinary asks for more than git's one NUL, which would hide a script from review.
func isBinary(data []byte) bool {
	data = data[:min(len(data), 8000)]
	odd := 0
	for _, b := range data {
		if b < '\t' || b > '\r' && b < ' ' {
			odd++
		}
	}
	return bytes.IndexByte(data, 0) >= 0 && odd*50 > len(data)
}

func hunks(before, after side) string {
	parts := strings.SplitN(string(diff.Diff("a", before.text, "b", after.text)), "\n", 4)
	return parts[len(parts)-1]
}

func writeRow(patch *strings.Builder, row Row, before, after side) {
	from, to := Quote("a/"+row.Path), Quote("b/"+row.Path)
	fmt.Fprintf(patch, "diff --git %s %s\n", from, to)
	switch {
	case row.Added():
		from = "/dev/null"
		fmt.Fprintf(patch, "new file mode %s\n", row.NewMode)
	case row.Deleted():
		to = "/dev/null"
		fmt.Fprintf(patch, "deleted file mode %s\n", row.OldMode)
	case row.OldMode != row.NewMode:
		fmt.Fprintf(patch, "old mode %s\nnew mode %s\n", row.OldMode, row.NewMode)
	}
	if row.OldID != row.NewID {
		fmt.Fprintf(patch, "index %.12s..%.12s\n", row.OldID, row.NewID)
	}
	if before.binary || after.binary {
		fmt.Fprintf(patch, "Binary file: %d bytes before, %d bytes after\n", before.size, after.size)
	}
	text := hunks(before, after)
	if text == "" {
		return
	}
	fmt.Fprintf(patch, "--- %s\n+++ %s\n", from, to)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(patch, `\x%02x`, text[0])
		} else {
			patch.WriteString(text[:size])
		}
		text = text[size:]
	}
}

// ParsePatch reads text that is itself a diff. It returns every path on either
// side, and visits added and removed lines until visit, if any, returns false.
func ParsePatch(text string, visit func(path, line string) bool) (paths []string, ok bool) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	files, _, err := gitdiff.Parse(strings.NewReader(strings.TrimSuffix(text, "\n") + "\n"))
	if err != nil || len(files) == 0 {
		return nil, false
	}
	// The parser strips a/ and b/ only under git's own header.
	prefixed := !strings.HasPrefix(text, "diff --git ") && !strings.Contains(text, "\ndiff --git ")
	for _, file := range files {
		var path string
		for _, name := range []string{file.OldName, file.NewName} {
			if prefixed && (strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/")) {
				name = name[2:]
			}
			if name != "" {
				path, paths = name, append(paths, name)
			}
		}
		for _, fragment := range file.TextFragments {
			for _, line := range fragment.Lines {
				if visit != nil && line.Op != gitdiff.OpContext && !visit(path, strings.TrimSuffix(line.Line, "\n")) {
					visit = nil
				}
			}
		}
	}
	return slices.Compact(paths), true
}
