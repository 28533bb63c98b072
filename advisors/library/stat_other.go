//go:build !unix

package library

import (
	"os"
	"time"
)

// stat returns a path's stamp and when it last changed.
func stat(path string) (stamp, time.Time) {
	info, err := os.Stat(path)
	if err != nil {
		return absent, time.Time{}
	}
	return stampOf(uint64(info.Size()), uint64(info.ModTime().UnixNano())), info.ModTime()
}
