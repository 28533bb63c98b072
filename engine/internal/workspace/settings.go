package workspace

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/policies"
)

// Config returns the user's keys alone, without reading the project policy.
func (w *Workspace) Config() (*policies.Config, error) { return w.config() }

// Settings returns all layers, with the policy as the working tree has it.
func (w *Workspace) Settings() (*policies.Settings, error) { return w.settings() }

func (w *Workspace) sources() (policies.Sources, error) {
	user, err := policies.ReadFile(w.env.ConfigPath())
	return policies.Sources{User: user, Env: w.env, Flags: w.flags}, err
}

func (w *Workspace) loadConfig() (*policies.Config, error) {
	src, err := w.sources()
	if err != nil {
		return nil, BadSettings(err)
	}
	config, err := policies.LoadConfig(src)
	return config, BadSettings(err)
}

func (w *Workspace) loadSettings() (*policies.Settings, error) {
	policy, err := policies.ReadFile(filepath.Join(w.root, policies.PolicyPath))
	if err != nil {
		return nil, BadSettings(err)
	}
	if policy.Name != "" {
		policy.Name = policies.PolicyPath
	}
	return w.load(policy)
}

// SettingsWith returns all layers, with another file as the project policy.
func (w *Workspace) SettingsWith(path string) (*policies.Settings, error) {
	file := path
	if !filepath.IsAbs(file) {
		file = filepath.Join(w.dir, file)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fault.New(fault.Input, "bad_policy", "%w", err).WithHint("name a policy file, or none to check the project's")
	}
	return w.load(policies.File{Name: path, Data: data})
}

func (w *Workspace) load(policy policies.File) (*policies.Settings, error) {
	src, err := w.sources()
	if err != nil {
		return nil, BadSettings(err)
	}
	src.Project = policy
	settings, err := policies.Load(src)
	return settings, BadSettings(err)
}

// BadSettings turns a problem in a settings file into an error for the user,
// and passes anything else through.
func BadSettings(err error) error {
	if p, ok := errors.AsType[*policies.Problem](err); ok {
		return fault.New(fault.Input, "bad_policy", "%w", err).WithHint("%s", p.Hint)
	}
	return err
}
