package cli

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 15, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "03-15 10:30", "7d": "03-08 12:00", "2w ago": "03-01 12:00", "yesterday": "03-14 00:00",
		"2026-03-01": "03-01 00:00", "2026-03-01 09:30": "03-01 09:30", "2026-03-01T09:30:00Z": "03-01 10:30",
		"": "", "7": "", "-3d": "", "-3h": "", "01/03/2026": "", "2026-02-30": "",
	} {
		got, err := parseTime(text, now, false)
		if (err != nil) != (want == "") || err == nil && got.In(now.Location()).Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestCSVText(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string]string{
		"a=b-c": "a=b-c", "=1": "'=1", "  +1": "  '+1", "\t@x": "\t'@x", "\r-1": `\r-1`, "a;=1\n-2": "a;'=1\n'-2", "\x1b[2J": `\x1b[2J`,
	} {
		if got := csvText(cell); got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}

func TestStreamJSONLeavesAFailedListOpen(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	err := streamJSON(&app{Process: Process{Stdout: &out}}, func(yield func(json.RawMessage, error) bool) {
		_ = yield(json.RawMessage(strings.Repeat("1", 10_000)), nil) && yield(json.RawMessage("{"), nil)
	})
	if err == nil || out.Len() == 0 || json.Valid(out.Bytes()) {
		t.Errorf("error %v after %d bytes", err, out.Len())
	}
}
