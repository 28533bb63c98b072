package skills

import "slices"

// The methods of this file are for a program that serves a library from another process, as counsel's daemon does.

// IndexPath is where the index is, or would be. Each list of folders has its own.
func (l *Library) IndexPath() string { return l.router.IndexPath() }

// Paths returns the folders of WithPaths, as absolute paths.
func (l *Library) Paths() []string { return slices.Clone(l.options.Paths) }

// Env returns the environment that the library's folders and settings come from.
func (l *Library) Env() []string { return append([]string{}, l.w.Env()...) }

// DaemonWanted reports whether the user's settings say `daemon: on`. Settings that cannot be read do not.
func (l *Library) DaemonWanted() bool {
	config, err := l.w.Config()
	return err == nil && bool(config.Daemon)
}

// Prepare checks the folders of WithPaths, and creates the folder of the index, for files that are kept beside it.
func (l *Library) Prepare() error {
	if err := l.options.Paths.Check(); err != nil {
		return err
	}
	_, err := l.w.StateFile("skills")
	return err
}
