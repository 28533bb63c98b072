package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGateFindsTheLastOfManyFilesWithAsManyGitProcesses(t *testing.T) {
	t.Parallel()
	processes := func(files int) int {
		s := newSandbox(t)
		largeChange(s, files)
		trace := filepath.Join(s.home, "trace")
		s.env = append(s.env, "GIT_TRACE="+trace)
		out := s.run("counsel", "gate", "--base", "moved", "--head", "work")
		if out.status != 3 || !strings.Contains(out.stdout, "zz/migrations/1.sql") {
			t.Fatalf("%d files: %+v", files, out)
		}
		lines, err := os.ReadFile(trace)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(string(lines), "built-in: git")
	}
	if few, many := processes(20), processes(50_000); few == 0 || few != many {
		t.Errorf("%d git processes for 2 changed files, %d for 5,000", few, many)
	}
}
