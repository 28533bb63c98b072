// Package version says which build of counsel this is.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// release and commit are set by `make dist`, with -ldflags -X.
var release, commit string

// Build describes the running program.
type Build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// Get returns what the release set, or else what the go command recorded.
func Get() Build {
	b := Build{Version: release, Commit: commit, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		if info.Main.Version != "(devel)" {
			b.Version = cmp.Or(b.Version, info.Main.Version)
		}
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				b.Commit = cmp.Or(b.Commit, s.Value)
			}
		}
	}
	b.Version = cmp.Or(b.Version, "devel")
	return b
}

// String is the version alone, such as v1.2.0, or "devel".
func String() string { return Get().Version }
