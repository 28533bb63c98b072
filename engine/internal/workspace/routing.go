package workspace

import (
	"path/filepath"

	"github.com/counsel/counsel/policies"
)

// Routing returns the settings of skill routing, in a fraction of the time that Settings takes.
func (w *Workspace) Routing() (policies.Routing, error) { return w.routing() }

func (w *Workspace) loadRouting() (policies.Routing, error) {
	src, err := w.sources()
	if err == nil {
		src.Project, err = policies.ReadFile(filepath.Join(w.root, policies.PolicyPath))
	}
	if err != nil {
		return policies.Routing{}, BadSettings(err)
	}
	if src.Project.Name != "" {
		src.Project.Name = policies.PolicyPath
	}
	routing, err := policies.LoadRouting(src)
	return routing, BadSettings(err)
}
