package gate

import "github.com/counsel/counsel/engine"

// Status is where a gate stands for one change.
type Status string

// The statuses. The zero value opens nothing.
const (
	Untouched  Status = "untouched"  // no changed file is in the gate
	Inactive   Status = "inactive"   // the project has not reached the gate's stage
	Missing    Status = "missing"    // there is no record
	Stale      Status = "stale"      // the change has a record, for other content or another rule
	Invalid    Status = "invalid"    // the record is damaged, too new or badly signed
	Signed     Status = "signed"     // the advisor signed off
	Overridden Status = "overridden" // the owner opened it
)

// Open reports whether the status lets a merge through.
func (s Status) Open() bool { return s == Untouched || s == Inactive || s == Signed || s == Overridden }

// Report is the outcome of a check.
type Report struct {
	Passed bool   `json:"passed"`
	Stage  string `json:"stage"`
	// Checked is "working tree", "index" or the name of a commit.
	Checked string `json:"checked"`
	// Target is what it was compared with, and TargetCommit that branch's tip.
	Target       string `json:"target"`
	TargetCommit string `json:"target_commit"`
	// UncommittedOnly is set where there was no target but HEAD itself.
	UncommittedOnly bool   `json:"uncommitted_only"`
	Gates           []Gate `json:"gates"`
	// Uncommitted lists the files of records that open a gate, but that a clone would lack.
	Uncommitted []string `json:"uncommitted"`
	Notes       []string `json:"notes"`
}

// Gate is one gate's part of a Report.
type Gate struct {
	Name    string `json:"name"`
	Advisor string `json:"advisor"`
	Status  Status `json:"status"`
	// Files are the changed files in the gate, and Rules the glob that each matches.
	Files  []string `json:"files"`
	Rules  []string `json:"rules"`
	Reason string   `json:"reason"`
	// Fix is the command that opens a shut gate.
	Fix string `json:"fix"`
	// OwnerOnly is set where the fix is not an agent's to run.
	OwnerOnly bool   `json:"owner_only,omitempty"`
	Digest    string `json:"digest,omitempty"`
	// Record is the file that opens the gate. Signer is who signed it; Unsigned
	// is set instead where the target lists no signers.
	Record   string `json:"record,omitempty"`
	Signer   string `json:"signer,omitempty"`
	Unsigned bool   `json:"unsigned,omitempty"`
	// Consult is set by Keeper.Consult, for a gate that it asked about.
	Consult *engine.Result `json:"consult,omitempty"`

	// held is set for a shut gate whose record is in the working tree alone.
	held bool
}

// Shut lists the gates that hold the merge.
func (r *Report) Shut() []Gate {
	var shut []Gate
	for _, g := range r.Gates {
		if !g.Status.Open() {
			shut = append(shut, g)
		}
	}
	return shut
}

// loggedRun is a Report as the log keeps it, without the lists of files.
type loggedRun struct {
	Passed       bool         `json:"passed"`
	Stage        string       `json:"stage"`
	Checked      string       `json:"checked"`
	Target       string       `json:"target"`
	TargetCommit string       `json:"target_commit"`
	Gates        []loggedGate `json:"gates"`
}

type loggedGate struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Files  int    `json:"files"`
	Digest string `json:"digest,omitempty"`
}

func (r *Report) logged() loggedRun {
	run := loggedRun{r.Passed, r.Stage, r.Checked, r.Target, r.TargetCommit, []loggedGate{}}
	for _, g := range r.Gates {
		run.Gates = append(run.Gates, loggedGate{g.Name, g.Status, len(g.Files), g.Digest})
	}
	return run
}
