package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"
)

// built compiles a main package of this module into bin/bench, and returns the
// program's path. Benchmarks time the real binary, not the test's copy of it.
func built(tb testing.TB, pkg string) string {
	tb.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", "bin", "bench", filepath.Base(pkg)))
	if err != nil {
		tb.Fatal(err)
	}
	cmd := exec.CommandContext(tb.Context(), "go", "build", "-ldflags=-s -w", "-o", path, "./"+pkg)
	cmd.Dir, cmd.Env = "../..", append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("build %s: %v\n%s", pkg, err, out)
	}
	return path
}

// subject is a process to measure.
type subject struct {
	// command prepares one run, outside the timing.
	command func() *exec.Cmd
	// status is the exit status that every run must have.
	status int
}

// againstEmpty measures a process against an empty Go program, and returns the
// ratio of their median times.
func againstEmpty(b *testing.B, s subject) float64 {
	b.Helper()
	empty := built(b, "testdata/bench/empty")
	return against(b, "x-empty", subject{command: func() *exec.Cmd { return exec.CommandContext(b.Context(), empty) }}, s)
}

// against runs two processes in turn, so that both see the same machine. It
// reports the subject's median time, its ratio to the yardstick's, and its peak
// memory, and returns the ratio.
func against(b *testing.B, unit string, yardstick, s subject) float64 {
	b.Helper()
	megabytes := peakMB(b, s.command())
	var base, own []time.Duration
	for b.Loop() {
		base, own = append(base, timeRun(b, yardstick)), append(own, timeRun(b, s))
	}
	ratio := float64(median(own)) / float64(median(base))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(own).Seconds()*1000, "ms")
	b.ReportMetric(ratio, unit)
	b.ReportMetric(megabytes, "MB")
	return ratio
}

func timeRun(b *testing.B, s subject) time.Duration {
	b.Helper()
	cmd := s.command()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if cmd.ProcessState.ExitCode() != s.status {
		b.Fatalf("%v: %v, want exit status %d\n%s", cmd.Args, err, s.status, &stderr)
	}
	return took
}

// peakMB runs cmd once, and returns its peak resident memory.
func peakMB(b *testing.B, cmd *exec.Cmd) float64 {
	b.Helper()
	peak := exec.CommandContext(b.Context(), built(b, "testdata/bench/peak"), append([]string{cmd.Path}, cmd.Args[1:]...)...)
	peak.Dir, peak.Env, peak.Stdin = cmd.Dir, cmd.Env, cmd.Stdin
	out, err := peak.Output()
	if err != nil {
		b.Fatal(err)
	}
	size, err := strconv.ParseFloat(string(out), 64)
	if err != nil {
		b.Fatal(err)
	}
	return size / 1e6
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
