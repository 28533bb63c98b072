package signoff

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/internal/workspace"
)

// Review is the consult that ended in an LGTM.
type Review struct {
	Consult, Backend, Model, Requester, ReplyHash string
	Round                                         int
	Time                                          time.Time
	Rounds                                        []Round
	Votes                                         []Vote
}

// Decision is the owner's word. Consult and Rounds are empty if there was no consult.
type Decision struct {
	Consult, By, Reason string
	Time                time.Time
	Rounds              []Round
}

// Written says what became of a record.
type Written struct {
	// Path is relative to the root.
	Path   string
	Signed bool
	// Changed is false if the same valid record was there already.
	Changed bool
}

// Write puts the sign-off for an LGTM in the working tree. Called again, it
// mends a record that was lost, damaged or signed with a key no longer listed.
func Write(w *workspace.Workspace, b Basis, r Review) (Written, error) {
	return write(w, b, Record{
		Kind: KindSignoff, Verdict: lgtm, Consult: r.Consult, Backend: r.Backend, Model: r.Model,
		Requester: r.Requester, ReplyHash: r.ReplyHash, Round: r.Round, Time: r.Time, Rounds: r.Rounds, Votes: r.Votes,
	})
}

// Override puts the owner's record in the working tree.
func Override(w *workspace.Workspace, b Basis, d Decision) (Written, error) {
	if strings.TrimSpace(d.Reason) == "" {
		return Written{}, fault.New(fault.Input, "usage", "an override needs a reason").WithHint("give --reason: it is committed with the change")
	}
	return write(w, b, Record{Kind: KindOverride, Consult: d.Consult, By: d.By, Reason: d.Reason, Time: d.Time, Rounds: d.Rounds})
}

func write(w *workspace.Workspace, b Basis, r Record) (Written, error) {
	r.Version, r.Gate, r.Rule, r.Digest, r.Rows = version, b.Gate, b.Rule, b.Digest, b.Rows
	written := Written{Path: b.Path()}
	data, signature := ReadFiles(w, written.Path)
	if old, _, err := Verify(b, data, signature); err == nil && old.Kind == r.Kind && old.Consult == r.Consult && old.Reason == r.Reason {
		written.Signed = len(signature) > 0
		return written, nil
	}
	key, err := keyFor(w, b, r.Kind)
	if err != nil {
		return Written{}, err
	}
	if data, err = r.encode(); err != nil {
		return Written{}, err
	}
	signature = nil
	if key != nil {
		if signature, err = key.sign(data, r.Kind); err != nil {
			return Written{}, fault.New(fault.Runtime, "bad_key", "cannot sign with %s: %w", key.Path, err).
				WithHint("unlock the key with ssh-add, and run the command again")
		}
	}
	return Put(w, b, data, signature)
}

// Put places a finished record in the working tree, if it opens the gate. It needs
// no key, so it also serves for one that was made in another working tree.
func Put(w *workspace.Workspace, b Basis, data, signature []byte) (Written, error) {
	if _, _, err := Verify(b, data, signature); err != nil {
		return Written{}, fault.New(fault.Runtime, "bad_record", "the record %w", err).WithHint("check signing_key, and run the command again")
	}
	if err := save(w.Root(), b.Path(), data, signature); err != nil {
		return Written{}, fault.New(fault.Runtime, "signoff_not_written", "cannot write %s: %w", b.Path(), err).
			WithHint("make %s a writable folder, and run the command again: no advisor is asked twice", Dir)
	}
	return Written{Path: b.Path(), Signed: len(signature) > 0, Changed: true}, nil
}

// Withdraw deletes from the working tree the sign-off that a consult wrote, if it
// is there. An override stays.
func Withdraw(w *workspace.Workspace, b Basis, consult string) (withdrawn bool, err error) {
	data, _ := ReadFiles(w, b.Path())
	if r, _ := Parse(data); r == nil || r.Kind != KindSignoff || r.Consult != consult || r.Rule != b.Rule {
		return false, nil
	}
	root, err := os.OpenRoot(w.Root())
	if err != nil {
		return false, err
	}
	defer root.Close()
	if err := errors.Join(root.Remove(b.Path()), root.RemoveAll(b.Path()+SignatureSuffix)); err != nil {
		return false, fault.New(fault.Runtime, "signoff_not_withdrawn", "cannot delete a sign-off that was overturned: %w", err).WithHint("delete %s", b.Path())
	}
	return true, nil
}

// ReadFiles returns a record and its signature from the working tree, or nil
// for one that cannot be read.
func ReadFiles(w *workspace.Workspace, name string) (data, signature []byte) {
	root, err := os.OpenRoot(w.Root())
	if err != nil {
		return nil, nil
	}
	defer root.Close()
	data, _ = root.ReadFile(name)
	signature, _ = root.ReadFile(name + SignatureSuffix)
	return data, signature
}

// save follows no link out of the project. The record goes last, so that a
// first one is never seen without its signature.
func save(dir, name string, data, signature []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if len(signature) > 0 {
		err = replace(root, name+SignatureSuffix, signature)
	} else if err = root.Remove(name + SignatureSuffix); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return err
	}
	return replace(root, name, data)
}

func replace(root *os.Root, name string, data []byte) error {
	temp := name + "." + rand.Text()
	err := root.WriteFile(temp, data, 0o644)
	if err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp) // It may never have been made.
	}
	return err
}
