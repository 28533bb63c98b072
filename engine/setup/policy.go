package setup

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/counsel/counsel/engine/internal/workspace"
	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers/change"
	"github.com/counsel/counsel/triggers/rules"
)

// attributes keeps a checkout from changing the line ends that a signature covers.
const attributes = "signoffs/** -text\n"

func (in *initializer) planPolicy(ctx context.Context) (step, error) {
	text, err := in.policyText(ctx)
	if err != nil {
		return nil, err
	}
	return func() error {
		created, err := in.create(policies.PolicyPath, text)
		if err != nil {
			return err
		}
		if created {
			in.next("review " + policies.PolicyPath + ", then commit .counsel/ to the default branch: gates read it from there")
		} else if in.opts.Preset+in.opts.Stage+in.opts.Owner != "" && in.read(policies.PolicyPath) != text {
			in.next(policies.PolicyPath + " was kept as it is: edit it, or delete it and run this again")
		}
		if id, lasting := in.w.ProjectID(ctx); lasting {
			if _, err := in.create(workspace.IDPath, id+"\n"); err != nil {
				return err
			}
		}
		_, err = in.create(".counsel/.gitattributes", attributes)
		return err
	}, nil
}

func (in *initializer) policyText(ctx context.Context) (string, error) {
	defaults, err := policies.ParsePolicy(policies.File{})
	if err != nil {
		return "", err
	}
	text, known := policies.Preset(in.opts.Preset)
	if in.opts.Preset == "" {
		if text, err = in.fittedPolicy(ctx, defaults); err != nil {
			return "", err
		}
	} else if !known {
		return "", badOption("unknown preset %q", in.opts.Preset).WithHint("%s", policies.Choices(in.opts.Preset, policies.PresetNames()))
	}
	stage := strings.ToLower(in.opts.Stage)
	if stage != "" && !slices.Contains(defaults.Stages, stage) {
		return "", badOption("unknown stage %q", in.opts.Stage).WithHint("%s", policies.Choices(stage, defaults.Stages))
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case stage != "" && strings.HasPrefix(line, "stage:"):
			line = "stage: " + stage + "\n"
		case in.opts.Owner != "" && strings.HasPrefix(strings.TrimPrefix(line, "# "), "owner:"):
			line = "owner: " + strconv.Quote(in.opts.Owner) + "\n"
		}
		out.WriteString(line)
	}
	_, err = policies.ParsePolicy(policies.File{Name: "the new policy", Data: []byte(out.String())})
	return out.String(), workspace.BadSettings(err)
}

type fittedGate struct {
	Name, ActiveFrom string
	Paths            []string
}

func (in *initializer) fittedPolicy(ctx context.Context, defaults *policies.Policy) (string, error) {
	var files []string
	if repo := in.w.Repo(); repo != nil {
		out, err := repo.Run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		if err != nil {
			return "", err
		}
		files = strings.Split(string(out), "\x00")
	}
	var gates []fittedGate
	for _, name := range defaults.GateNames() {
		g := defaults.Gates[name]
		gates = append(gates, fittedGate{name, g.ActiveFrom, fit(rules.New(g), files)})
	}
	return render("policy.yaml", gates)
}

// fit describes the files that a gate matches by the few globs that cover most:
// a whole folder where it can, a file by its name, and many by their rule.
func fit(r *rules.Rules, files []string) []string {
	const mostGlobs, mostNamed = 8, 2
	covers, loose := map[string]int{}, map[string][]string{}
	for _, file := range files {
		rule, ok := r.Path(file)
		if !ok || change.Quote(file) != file {
			continue
		}
		if dir := gatedFolder(r, file); dir != "" {
			covers[policies.LiteralGlob(dir+"/")+"**"]++
		} else {
			loose[rule] = append(loose[rule], file)
		}
	}
	for rule, files := range loose {
		if len(files) > mostNamed {
			covers[rule] = len(files)
			continue
		}
		for _, file := range files {
			covers[policies.LiteralGlob(file)] = 1
		}
	}
	globs := slices.SortedFunc(maps.Keys(covers), func(a, b string) int { return cmp.Or(covers[b]-covers[a], strings.Compare(a, b)) })
	globs = globs[:min(len(globs), mostGlobs)]
	slices.Sort(globs)
	return globs
}

// gatedFolder returns the outermost folder of a file in which any name is gated.
func gatedFolder(r *rules.Rules, file string) string {
	for i, c := range file {
		if c == '/' {
			if _, ok := r.Path(file[:i] + "/x"); ok {
				return file[:i]
			}
		}
	}
	return ""
}
