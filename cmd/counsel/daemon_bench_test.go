//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkDaemonRoute has goals, at 10,000 skills, of 8 times an empty Go program and of 300 MB for the daemon. Its peak
// covers the first scan. new-skill-ms is from writing a skill until a route picks it.
func BenchmarkDaemonRoute(b *testing.B) {
	counsel := built(b, "cmd/counsel")
	for _, n := range []int{20, 10_000, 50_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			l := withDaemon(newSandbox(b), counsel)
			writeSkills(l.sandbox, n)
			start := time.Now()
			pid := l.daemon("start").PID
			started := time.Since(start)

			l.expect(l.must(counsel, "skills", "route", "--explain", "--json", skillRequest), `"lanes"`)
			// Each request has words of its own, since the daemon remembers those that it has met.
			ids, err := os.ReadDir(filepath.Join(l.dir, ".claude", "skills"))
			if err != nil {
				b.Fatal(err)
			}
			rng := rand.New(rand.NewPCG(3, 4))
			againstEmpty(b, subject{command: func() *exec.Cmd {
				subject := strings.Split(ids[rng.IntN(len(ids))].Name(), "-")[:2]
				return l.command(counsel, append([]string{"skills", "route", skillRequest}, subject...)...)
			}})
			if served := l.daemon("status").Requests; served <= int64(b.N) {
				b.Fatalf("the daemon served %d of %d routes", served, b.N)
			}

			var delays []time.Duration
			for i := range 3 {
				id := fmt.Sprint("zebra-", i)
				start = time.Now()
				l.skill(id, "Count the stripes.")
				l.until(id+" is routed", func() bool { return strings.HasPrefix(l.must(counsel, "skills", "route", "use "+id), id) })
				delays = append(delays, time.Since(start))
				time.Sleep(2 * time.Since(start)) // for the watcher to come to rest
			}
			b.ReportMetric(float64(median(delays).Milliseconds()), "new-skill-ms")
			b.ReportMetric(started.Seconds(), "start-s")
			reportMemory(b, pid)
		})
	}
}

// reportMemory reports a process's resident memory and its peak, where /proc has them.
func reportMemory(b *testing.B, pid int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for line := range strings.Lines(string(status)) {
		for field, unit := range map[string]string{"VmRSS:": "daemon-MB", "VmHWM:": "daemon-peak-MB"} {
			var kilobytes float64
			if _, err := fmt.Sscanf(line, field+" %f", &kilobytes); err == nil {
				b.ReportMetric(kilobytes*1024/1e6, unit)
			}
		}
	}
}
