package library

import (
	"encoding/binary"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// stamp stands for a file's size, times and identity: if it is the same, so is the content.
type stamp uint64

const (
	absent stamp = iota
	// unsettled is a file changed so lately that another change could leave its times as they are. It equals no stamp
	// of a file, so the file is read again next time.
	unsettled
)

func stampOf(parts ...uint64) stamp {
	var h uint64
	for _, part := range parts {
		h = (h ^ part) * 0x9E3779B97F4A7C15
		h ^= h >> 29
	}
	return stamp(h) | 2
}

func (s stamp) with(other stamp) stamp {
	if s == unsettled || other == unsettled {
		return unsettled
	}
	return stampOf(uint64(s), uint64(other))
}

// settle allows for the clock of the file system, which ticks in milliseconds, or in seconds where it keeps no fractions.
func settle(s stamp, changed time.Time) stamp {
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if s != absent && time.Since(changed).Abs() < tick {
		return unsettled
	}
	return s
}

// snapshot lists every path that a walk depended on, with its stamp. A folder's stamp changes when an entry comes or goes,
// so if no stamp has changed, another walk would find the same, and no folder needs reading.
type snapshot []byte

func (s *snapshot) add(path string) stamp {
	now := settle(stat(path))
	*s = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint64(*s, uint64(now)), uint16(len(path)))
	*s = append(*s, path...)
	return now
}

func (s snapshot) all() iter.Seq2[[]byte, stamp] {
	return func(yield func([]byte, stamp) bool) {
		for rest := s; len(rest) >= 10; {
			end := min(len(rest), 10+int(binary.LittleEndian.Uint16(rest[8:])))
			if !yield(rest[10:end], stamp(binary.LittleEndian.Uint64(rest))) {
				return
			}
			rest = rest[end:]
		}
	}
}

// bytesPerWorker is about 200 paths, below which another thread costs more than it saves.
const bytesPerWorker = 16 << 10

// holds reports whether every path is as it was.
func (s snapshot) holds() bool {
	workers := min(runtime.GOMAXPROCS(0), 1+len(s)/bytesPerWorker)
	var changed atomic.Bool
	check := func(worker int) {
		i := 0
		for path, was := range s.all() {
			if i++; i/32%workers != worker {
				continue
			}
			if now, _ := stat(string(path)); now != was {
				changed.Store(true)
			}
			if changed.Load() {
				return
			}
		}
	}
	var wg sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		wg.Go(func() { check(worker) })
	}
	check(0)
	wg.Wait()
	return len(s) > 0 && !changed.Load()
}
