package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/counsel/counsel/triggers/streak"
)

// Each list is one string, which costs a starting process nothing. A program on
// none of them is taken to build, test or run the project.
const (
	wrappers = " bunx command env exec nice nohup npx pnpx stdbuf sudo time timeout uvx xvfb-run "
	// runners wrap a command behind `run` or `exec`.
	runners = " bundle hatch pdm pipenv poetry uv "
	shells  = " bash dash sh zsh "
	// Only these have a subcommand. Another program's first word may be anything,
	// a password too, and is not recorded.
	suites = " bazel brew bun bundle cabal cargo composer counsel dart deno docker dotnet flutter flux gh git go golangci-lint gradle gradlew helm just " +
		"kubectl make mix mvn mvnw npm pip pip3 pnpm podman poetry rails rake ruff stack swift task terraform tofu uv yarn zig "
	fillers   = " : echo exit false printf true "
	searchers = " ack ag egrep fgrep grep rg "
	readers   = " awk bat cat cmp cut diff du fd file find head jq less ls more nl od pwd sed sort stat tail tr tree uniq wc which xxd yq "
	// chores say nothing about whether the code works.
	chores = " [ black chmod chown counsel cp date gh git gofmt gofumpt goimports isort kill ln mkdir mv pkill popd prettier ps rm rmdir rustfmt " +
		"set sleep source . test touch type unset wait xargs "
	choreSubcommands = " doc env fmt format get help list logs mod ps version "
	// valueFlags take an argument that is not what the command works on.
	valueFlags = " -c -e -k -o -r -run -t -coverprofile --config --output --out-dir --reporter "
	// searchValueFlags do the same for grep and its kin.
	searchValueFlags = " -A -B -C -M -T -g -j -m -t --after-context --before-context --context --exclude --exclude-dir --glob --include --max-count --max-depth --type --type-not "
)

func among(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

func baseName(program string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(program, `\`, "/")), ".exe")
}

// unwrap drops the programs that only start another, as in `timeout 60 npx jest`.
func unwrap(args []string) []string {
	for len(args) > 1 {
		switch name := baseName(args[0]); {
		case name == "command" && strings.EqualFold(args[1], "-v"):
			return []string{"which"}
		case among(wrappers, name):
			args = args[1:]
		case among(runners, name) && (args[1] == "run" || args[1] == "exec"), strings.HasPrefix(name, "python") && args[1] == "-m":
			args = args[2:]
		default:
			return args
		}
		for len(args) > 0 && args[0] != "" && (strings.ContainsAny(args[0][:1], "-0123456789") || strings.Contains(args[0], "=")) {
			if among(" -C -u -g -s -p --user --with --package ", args[0]) && len(args) > 1 {
				args = args[1:]
			}
			args = args[1:]
		}
	}
	return args
}

// inlineScript returns the script of `bash -c SCRIPT`.
func inlineScript(args []string) (string, bool) {
	if among(shells, baseName(args[0])) {
		for i := 1; i < len(args)-1 && strings.HasPrefix(args[i], "-"); i++ {
			if !strings.HasPrefix(args[i], "--") && strings.Contains(args[i], "c") {
				return args[i+1], true
			}
		}
	}
	return "", false
}

func classify(args []string, piped bool) Command {
	name, args := baseName(args[0]), args[1:]
	c := Command{Kind: streak.Command}
	if isName(name) {
		c.Program = name
	}
	var sub string
	if among(suites, name) {
		if c.Dir, sub, args = subcommand(args); sub != "" {
			c.Program += " " + sub
		}
	}
	c.Operands = operands(args, valueFlags)
	if sub == "run" && among(" bun npm pnpm yarn ", name) && len(c.Operands) > 0 {
		c.Operands = c.Operands[1:] // The script `build` is not the folder `build`.
	}
	switch {
	case among(fillers, name):
		c.filler, c.Operands = true, nil
	case among(searchers, name) && piped:
		c.Kind, c.Operands = streak.Other, nil // It filters output, and searches no code.
	case among(searchers, name), c.Program == "git grep":
		c.Kind = streak.Search
		c.Pattern, c.Operands = searchArguments(args)
	case c.Program == "git push":
		c.Kind, c.Operands, c.Pushes = streak.Other, nil, pushed(args)
	case c.Program == "git commit":
		c.Kind, c.Operands = streak.Commit, nil
	case name == "sed" && len(args) > 1 && slices.ContainsFunc(args, func(a string) bool { return strings.HasPrefix(a, "-i") }):
		c.Kind, c.Operands = streak.Edit, args[len(args)-1:]
	case name == "tee":
		c.Kind = streak.Edit
	case among(readers, name):
		c.Kind = streak.Read
	case among(chores, name), among(choreSubcommands, sub), slices.Contains(args, "--version"), slices.Contains(args, "--help"):
		c.Kind, c.Operands = streak.Other, nil
	}
	return c
}

// subcommand splits the arguments of `git -C dir push origin` around "push".
func subcommand(args []string) (dir, sub string, rest []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case among(" -C --prefix --cwd --dir ", arg) && i+1 < len(args):
			i++
			dir = args[i]
		case among(" -c -f -n -p -u --context --filter --git-dir --namespace --work-tree ", arg):
			i++
		case strings.HasPrefix(arg, "--") && !strings.Contains(arg, "=") && !among(" --no-pager --quiet --silent --verbose ", arg):
			return dir, "", args[i:] // The next word may be this flag's value.
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"), strings.Contains(arg, "="):
		case len(arg) <= 24 && arg != "" && strings.Trim(arg, "abcdefghijklmnopqrstuvwxyz-:") == "":
			return dir, arg, args[i+1:]
		default:
			return dir, "", args[i:]
		}
	}
	return dir, "", nil
}

func operands(args []string, flagsWithValue string) []string {
	var list []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case among(flagsWithValue, arg):
			i++
		case arg != "" && !strings.HasPrefix(arg, "-"):
			list = append(list, arg)
		}
	}
	return list
}

func searchArguments(args []string) (pattern string, paths []string) {
	var patterns, rest []string
	for i := 0; i < len(args); i++ {
		switch {
		case (args[i] == "-e" || args[i] == "--regexp") && i+1 < len(args):
			i++
			patterns = append(patterns, args[i])
		case args[i] == "" || among(" --files -f --file ", args[i]):
			return "", nil // The pattern is in a variable or a file, or there is none.
		default:
			rest = append(rest, args[i])
		}
	}
	paths = operands(rest, searchValueFlags)
	if len(patterns) == 0 && len(paths) > 0 {
		patterns, paths = paths[:1], paths[1:]
	}
	return strings.Join(patterns, "|"), paths
}

// pushed returns the sources of a push's refspecs. HEAD stands in for what only
// git or the shell could tell.
func pushed(args []string) []string {
	var words, sources []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case among(" -d --delete -n --dry-run -h --help ", arg):
			return nil
		case among(" -o --push-option --repo --receive-pack --exec ", arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			words = append(words, arg)
		}
	}
	if len(words) < 2 { // The first is the remote.
		if slices.Contains(args, "--tags") {
			return nil
		}
		return []string{"HEAD"}
	}
	for _, refspec := range words[1:] {
		switch source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":"); {
		case source != "":
			sources = append(sources, source)
		case destination == "":
			sources = append(sources, "HEAD")
		}
	}
	return sources
}

// isName reports whether a word looks like a program's name, and not like data.
func isName(word string) bool {
	return len(word) <= 40 && word != "." && strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789._+-") == ""
}
