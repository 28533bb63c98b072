package policies

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Env is an environment as NAME=value entries. It is passed around, and never
// read from the process, so that one program can serve several users or tests.
type Env []string

// Get returns the last value of a variable, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		k, v, _ := strings.Cut(entry, "=")
		if k == name || runtime.GOOS == "windows" && strings.EqualFold(k, name) {
			return v
		}
	}
	return ""
}

// IsOn reports whether a variable is set to 1, true, yes or on.
func (e Env) IsOn(name string) bool {
	on, _ := parseBool(e.Get(name))
	return on
}

// Home is the user's home directory, or "" if the environment names none.
func (e Env) Home() string {
	if home := e.Get("USERPROFILE"); runtime.GOOS == "windows" && home != "" {
		return home
	}
	return e.Get("HOME")
}

// ConfigPath is where the user config is, or would be. It is "" for a user with
// no home.
func (e Env) ConfigPath() string {
	if path := e.Get("COUNSEL_CONFIG"); path != "" {
		return e.ExpandHome(path)
	}
	dir := e.Get("XDG_CONFIG_HOME")
	if dir == "" && runtime.GOOS == "windows" {
		dir = e.Get("APPDATA")
	}
	if dir == "" && e.Home() != "" {
		dir = filepath.Join(e.Home(), ".config")
	}
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "counsel", "config.yaml")
}

// ExpandHome replaces a leading ~/ with the home directory.
func (e Env) ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok && e.Home() != "" {
		return filepath.Join(e.Home(), rest)
	}
	return path
}
