package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/counsel/counsel/advisors/mask"
	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/engine/fault"
)

// Size limits, in bytes. Anything larger is refused, never trimmed.
const (
	MaxArtifact = 1 << 20
	MaxEvidence = 256 << 10
	MaxQuestion = 64 << 10 // also every other text field
	MaxReply    = reply.MaxBytes
)

// Artifact is the text to review: a file, or a named stream.
type Artifact struct {
	// Path is absolute, or relative to the directory that the project was opened at.
	Path string
	// Content is read in place of a file, and needs a Name.
	Content io.Reader
	Name    string
}

func (a Artifact) given() bool { return a.Path != "" || a.Content != nil }

// Request asks for a consult.
type Request struct {
	// Trigger is an id, such as "tradeoff", or its number.
	Trigger string
	// Question may be empty only for the review of a gate's slice.
	Question string
	// Artifact defaults to what the trigger is about: the change, the module, the
	// options, the gate's slice or the symbol.
	Artifact Artifact

	// Objective, Scope and Acceptance go into the handoff, and have defaults.
	Objective  string
	Scope      []string
	Acceptance string
	// Evidence is what the caller has seen, such as the failing output.
	Evidence string

	// Plan, if not empty, means that the change has one (trigger 1).
	Plan string
	// Module keeps failing, Failures times in a row if that is not recorded (trigger 2).
	Module   string
	Failures int
	// Options are weighed, and have been for Minutes, if that is given (trigger 3).
	Options []string
	Minutes *float64
	// Symbol was not found, in Misses searches if those are not recorded (trigger 8).
	Symbol string
	Misses int

	// Gate picks among the gates of triggers 5 to 7.
	Gate string
	// Base is the branch that the change is compared with. The change is the working
	// tree, or else the commit Head, or the index if Staged.
	Base   string
	Head   string
	Staged bool

	// Advisor must serve the trigger. By default the recommender picks one.
	Advisor string

	Call
}

// Call says how a round is dispatched.
type Call struct {
	// Backend replaces the configured one.
	Backend string
	// DryRun returns what would be sent, and neither sends nor stores anything.
	DryRun bool
	// OnDispatch, if set, gets the consult's id just before a backend is called.
	OnDispatch func(id string)
}

// Rebuttal disputes a verdict.
type Rebuttal struct {
	Reason   string
	Evidence string
	// Artifact is a revised version. By default the advisor sees the same text
	// again, or a gate's slice as it now is.
	Artifact Artifact
	// Arbitrate goes straight to the panel, as round 3.
	Arbitrate bool

	Call
}

// field is a caller's text, by the name of its flag.
type field struct {
	name, text string
	required   bool
}

func (r Request) fields() []field {
	return []field{
		{name: "question", text: r.Question}, {name: "objective", text: r.Objective},
		{name: "acceptance", text: r.Acceptance}, {name: "evidence", text: r.Evidence},
		{name: "scope", text: strings.Join(r.Scope, "\n")}, {name: "option", text: strings.Join(r.Options, "\n")},
		{name: "module", text: r.Module}, {name: "symbol", text: r.Symbol}, {name: "name", text: r.Artifact.Name},
	}
}

func checkFields(fields ...field) error {
	for _, f := range fields {
		limit := MaxQuestion
		if f.name == "evidence" {
			limit = MaxEvidence
		}
		switch {
		case f.required && strings.TrimSpace(f.text) == "":
			return badInput("usage", "the %s is missing", f.name).WithHint("give it with --%s", f.name)
		case len(f.text) > limit:
			return badInput("too_large", "the %s is over the limit of %d KiB", f.name, limit>>10).
				WithHint("keep the part that matters; long text belongs in the artifact")
		case !isText(f.text):
			return badInput("not_text", "the %s holds a NUL byte or invalid UTF-8", f.name).WithHint("pass it as UTF-8 text")
		}
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

func badInput(code, format string, args ...any) *fault.Error {
	return fault.New(fault.Input, code, format, args...)
}

func asFault(err error) *fault.Error {
	e, _ := errors.AsType[*fault.Error](err)
	return e
}

// masked is text that is safe to send and to store.
func masked(text string) string {
	text, _ = mask.Text(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", ""))
	return strings.TrimSpace(text)
}

// digest hashes a list of texts.
func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// gist is text without the differences that make no other question of it.
func gist(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
