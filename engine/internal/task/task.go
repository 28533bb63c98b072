// Package task is a task that stands alone, as a value that its events fold
// into. The task of a consult is a view of that consult instead. It does no I/O.
package task

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/counsel/counsel/ssot"
)

// The events of a task. Both carry an Edit.
const (
	Create = "task_create"
	Update = "task_update"
)

// Edit is the stored data of an event. What it leaves empty stays as it is.
type Edit struct {
	Title  string    `json:"title,omitempty"`
	Status string    `json:"status,omitempty"`
	Tags   *[]string `json:"tags,omitempty"`
	Body   *string   `json:"body,omitempty"`
	Note   string    `json:"note,omitempty"`
}

// Task is what the edits add up to.
type Task struct {
	Title, Status, Body string
	Tags                []string
}

// Apply makes an edit.
func (t *Task) Apply(edit Edit, actor string) {
	t.Title, t.Status = cmp.Or(edit.Title, t.Title), cmp.Or(edit.Status, t.Status)
	if edit.Tags != nil {
		t.Tags = *edit.Tags
	}
	if edit.Body != nil {
		t.Body = *edit.Body
	}
	if edit.Note != "" {
		t.Body = Append(t.Body, "Note by "+actor, edit.Note)
	}
}

// Append adds a titled section to a task's body.
func Append(body, title, text string) string {
	if body != "" {
		body += "\n\n"
	}
	return body + "## " + title + "\n" + text
}

// Summary is the task as the store lists it.
func (t *Task) Summary() ssot.Summary { return ssot.Summary{Status: t.Status, Title: t.Title} }

// Fold replays a task's events.
func Fold(events []ssot.Event) (*Task, error) {
	t := &Task{}
	for i, e := range events {
		var edit Edit
		if err := json.Unmarshal([]byte(e.Data), &edit); err != nil || (i == 0) != (e.Name == Create) {
			return nil, fmt.Errorf("%w: event %d of task %s cannot be replayed", ssot.ErrDamaged, e.N, e.Stream)
		}
		t.Apply(edit, e.Actor)
	}
	return t, nil
}
