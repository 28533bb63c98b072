//go:build unix

package library

import (
	"time"

	"golang.org/x/sys/unix"
)

// stat returns a path's stamp and when it last changed. The change time catches an edit that puts the modification time back.
func stat(path string) (stamp, time.Time) {
	var st unix.Stat_t
	if err := unix.Stat(path, &st); err != nil {
		return absent, time.Time{}
	}
	return stampOf(uint64(st.Size), uint64(st.Mtim.Nano()), uint64(st.Ctim.Nano()), st.Ino), time.Unix(st.Ctim.Unix())
}
