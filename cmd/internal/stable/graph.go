package stable

import (
	"cmp"
	"context"
	"slices"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/skills"
	"github.com/counsel/counsel/policies"
)

func lines(issues []skills.GraphIssue) []string {
	out := make([]string, len(issues))
	for i, issue := range issues {
		out[i] = issue.Path + ": " + issue.Message
	}
	return out
}

type scanInput struct {
	SkillsRoot string `json:"skillsRoot" help:"a folder of skills inside the workspace, which the other commands then see too"`
	rooted
}

func (*scanInput) check() (bool, error) { return true, nil }

type scanData struct {
	ScannedFiles  int `json:"scannedFiles"`
	IndexedFiles  int `json:"indexedFiles"`
	SkippedFiles  int `json:"skippedFiles"`
	IndexedNodes  int `json:"indexedNodes"`
	IndexedEdges  int `json:"indexedEdges"`
	RejectedEdges int `json:"rejectedEdges"`
	DeletedNodes  int `json:"deletedNodes"`
	notes
}

func (in *scanInput) run(ctx context.Context, c *call) (data, error) {
	dir, err := c.inside(in.SkillsRoot)
	if err != nil {
		return nil, err
	}
	lib := c.libraryWith(dir).Library
	scan, err := lib.Scan(ctx, skills.ScanOptions{})
	if err != nil {
		return nil, err
	}
	report, err := lib.ValidateGraph(ctx)
	if err != nil {
		return nil, err
	}
	d := &scanData{
		ScannedFiles: scan.TotalOnDisk, IndexedFiles: scan.Read, SkippedFiles: scan.TotalOnDisk - scan.Read,
		IndexedNodes: report.Nodes, IndexedEdges: report.Edges, RejectedEdges: report.Rejected, DeletedNodes: len(scan.Removed),
	}
	d.Warnings = lines(report.Errors)
	for _, p := range scan.Problems {
		d.Warnings = append(d.Warnings, p.Path+": "+p.Message)
	}
	return d, c.keepRoot(dir)
}

type queryInput struct {
	QueryType     skills.QueryType `json:"queryType" help:"depends_on, dependents, enhances, enhanced_by, conflicts, family_members, hub_skills, orphans, transitive_path or subgraph (required)"`
	SkillID       string           `json:"skillId" help:"the skill to ask about"`
	SourceSkillID string           `json:"sourceSkillId" help:"where a transitive_path starts"`
	TargetSkillID string           `json:"targetSkillId" help:"where it ends"`
	Family        string           `json:"family" help:"the family, for family_members"`
	MinInbound    int              `json:"minInbound" help:"how many inbound edges make a hub"`
	Depth         int              `json:"depth" help:"how many edges a subgraph reaches"`
	Limit         int              `json:"limit" help:"list at most this many"`
	DeclaredOnly  bool             `json:"declaredOnly" help:"leave out the edges that are derived from text"`
	rooted
}

func newQuery() input { return &queryInput{MinInbound: 2, Depth: 2, Limit: 50} }

func (in *queryInput) check() (bool, error) {
	const most = 1_000_000
	switch t := in.QueryType; {
	case !slices.Contains(skills.QueryTypes(), string(t)):
		return false, invalid("queryType is missing or unknown").WithHint("%s", policies.Choices(string(t), skills.QueryTypes()))
	case t == skills.QueryFamily && in.Family == "":
		return false, invalid("%s needs family", t)
	case t == skills.QueryPath && (cmp.Or(in.SourceSkillID, in.SkillID) == "" || in.TargetSkillID == ""):
		return false, invalid("%s needs sourceSkillId and targetSkillId", t)
	case t != skills.QueryPath && t.NeedsSkill() && in.SkillID == "":
		return false, invalid("%s needs skillId", t)
	}
	return false, cmp.Or(between("minInbound", in.MinInbound, 1, most), between("depth", in.Depth, 1, most), between("limit", in.Limit, 1, most))
}

type node struct {
	ID       string `json:"id"`
	Family   string `json:"family"`
	Category string `json:"category"`
	Path     string `json:"sourcePath"`
	Inbound  int    `json:"inboundCount"`
}

type edge struct {
	Source    string  `json:"sourceId"`
	Target    string  `json:"targetId"`
	Type      string  `json:"edgeType"`
	Weight    float64 `json:"weight"`
	Context   string  `json:"context"`
	Derived   bool    `json:"derived"`
	Automatic bool    `json:"automatic"`
}

type graph struct {
	Nodes []node `json:"nodes"`
	Edges []edge `json:"edges"`
}

type relationship struct {
	Direction string `json:"direction"`
	Edge      edge   `json:"edge"`
	Node      node   `json:"node"`
}

// queryData has one of its five keys set.
type queryData struct {
	QueryType     skills.QueryType `json:"queryType"`
	Relationships []relationship   `json:"relationships,omitzero"`
	Members       []node           `json:"members,omitzero"`
	Skills        []node           `json:"skills,omitzero"`
	Graph         *graph           `json:"graph,omitzero"`
	// Path points to nil, which is null, if there is none.
	Path      **graph `json:"path,omitzero"`
	Truncated bool    `json:"truncated"`
	notes
}

func (in *queryInput) run(ctx context.Context, c *call) (data, error) {
	q := skills.Query{Type: in.QueryType, Family: in.Family, MinInbound: in.MinInbound, Depth: in.Depth, Limit: in.Limit, Declared: in.DeclaredOnly}
	if q.Type == skills.QueryPath {
		q.Skill, q.Target = cmp.Or(in.SourceSkillID, in.SkillID), in.TargetSkillID
	} else if q.Type.NeedsSkill() {
		q.Skill = in.SkillID
	}
	answer, err := c.library().Graph(ctx, q)
	g := &graph{make([]node, len(answer.Nodes)), make([]edge, len(answer.Edges))}
	for i, n := range answer.Nodes {
		g.Nodes[i] = node(n)
	}
	for i, e := range answer.Edges {
		g.Edges[i] = edge(e)
	}
	d := &queryData{QueryType: q.Type, Truncated: answer.Truncated}
	switch q.Type {
	case skills.QueryFamily:
		d.Members = g.Nodes
	case skills.QueryHubs, skills.QueryOrphans:
		d.Skills = g.Nodes
	case skills.QuerySubgraph, skills.QueryAll:
		d.Graph = g
	case skills.QueryPath:
		if d.Path = new(*graph); len(g.Nodes) > 0 {
			*d.Path = g
		}
	default:
		d.Relationships = g.relationships()
	}
	return d, err
}

// relationships are the edges as the first node sees them.
func (g *graph) relationships() []relationship {
	byID := make(map[string]node, len(g.Nodes))
	for _, n := range g.Nodes {
		byID[n.ID] = n
	}
	all := make([]relationship, len(g.Edges))
	for i, e := range g.Edges {
		if all[i] = (relationship{"inbound", e, byID[e.Source]}); e.Source == g.Nodes[0].ID {
			all[i] = relationship{"outbound", e, byID[e.Target]}
		}
	}
	return all
}

type validity struct {
	IsValid      bool `json:"isValid"`
	ErrorCount   int  `json:"errorCount"`
	WarningCount int  `json:"warningCount"`
}

func validityOf(r skills.GraphReport) validity {
	return validity{r.Valid, len(r.Errors), len(r.Warnings)}
}

type graphStatusInput struct{ rooted }

type graphStatusData struct {
	TotalSkills   int            `json:"totalSkills"`
	TotalEdges    int            `json:"totalEdges"`
	DerivedEdges  int            `json:"derivedEdges"`
	LastIndexedAt moment         `json:"lastIndexedAt"`
	Families      map[string]int `json:"families"`
	Categories    map[string]int `json:"categories"`
	Staleness     trustState     `json:"staleness"`
	Validation    validity       `json:"validation"`
	// DBStatus is ready, empty, absent or unavailable.
	DBStatus string `json:"dbStatus"`
	notes
}

func (*graphStatusInput) run(ctx context.Context, c *call) (data, error) {
	s, r, err := c.library().GraphStatus(ctx)
	d := &graphStatusData{
		TotalSkills: r.Nodes, TotalEdges: r.Edges, DerivedEdges: r.Derived, LastIndexedAt: moment(s.ScannedAt), Families: r.Families,
		Categories: r.Categories, Staleness: trustOf(s), Validation: validityOf(r), DBStatus: "ready",
	}
	if s.Freshness == skills.Absent || s.Freshness == skills.Unavailable {
		d.DBStatus = string(s.Freshness)
	} else if r.Nodes == 0 {
		d.DBStatus = "empty"
	}
	return d, err
}

type validateInput struct{ rooted }

type validateData struct {
	validity
	CheckedNodes int      `json:"checkedNodes"`
	CheckedEdges int      `json:"checkedEdges"`
	Errors       []string `json:"errors"`
	notes
}

func (*validateInput) run(ctx context.Context, c *call) (data, error) {
	r, err := c.library().ValidateGraph(ctx)
	return &validateData{validityOf(r), r.Nodes, r.Edges + r.Rejected, lines(r.Errors), notes{Warnings: lines(r.Warnings)}}, err
}

type propagateInput struct {
	SkillsRoot             string   `json:"skillsRoot" help:"look only in this folder of the workspace"`
	Mode                   string   `json:"mode" help:"report, propose (adds the file to change) or apply"`
	MinConfidence          float64  `json:"minConfidence" help:"list candidates of at least this confidence"`
	SourceSkillIDs         []string `json:"sourceSkillIds" help:"only edges from these skills"`
	TargetSkillIDs         []string `json:"targetSkillIds" help:"only edges to these skills"`
	ApplyCandidateIDs      []string `json:"applyCandidateIds" help:"the candidates to apply"`
	ApplyAllHighConfidence bool     `json:"applyAllHighConfidence" help:"apply every candidate that is listed"`
	DryRun                 bool     `json:"dryRun" help:"change nothing; false needs trust"`
	rooted
}

func newPropagate() input {
	return &propagateInput{Mode: "report", MinConfidence: skills.DefaultMinConfidence, DryRun: true}
}

func (in *propagateInput) writes() bool { return in.Mode == "apply" && !in.DryRun }

func (in *propagateInput) check() (bool, error) {
	if !slices.Contains([]string{"report", "propose", "apply"}, in.Mode) {
		return false, invalid("mode must be report, propose or apply")
	}
	return in.writes(), between("minConfidence", in.MinConfidence, 0, 1)
}

type candidate struct {
	ID            string        `json:"id"`
	SourceSkillID string        `json:"sourceSkillId"`
	TargetSkillID string        `json:"targetSkillId"`
	Weight        float64       `json:"weight"`
	Context       string        `json:"context"`
	Confidence    float64       `json:"confidence"`
	Rules         []skills.Rule `json:"rules"`
	SourcePath    string        `json:"sourcePath,omitempty"`
}

type propagateData struct {
	Mode       string           `json:"mode"`
	DryRun     bool             `json:"dryRun"`
	Candidates []candidate      `json:"candidates"`
	Selected   []string         `json:"selected"`
	Applied    []string         `json:"applied"`
	Skipped    []skills.Skipped `json:"skipped"`
	notes
}

func (in *propagateInput) run(ctx context.Context, c *call) (data, error) {
	dir, err := c.inside(in.SkillsRoot)
	if err != nil {
		return nil, err
	}
	opts := skills.PropagateOptions{MinConfidence: in.MinConfidence, Sources: in.SourceSkillIDs, Targets: in.TargetSkillIDs, Under: dir, Write: in.writes()}
	if in.Mode == "apply" {
		opts.Select, opts.SelectAll = in.ApplyCandidateIDs, in.ApplyAllHighConfidence
	}
	lib := c.library()
	if dir != "" {
		lib = c.libraryWith(dir)
	}
	p, err := lib.Propagate(ctx, opts)
	if at := slices.IndexFunc(p.Skipped, func(s skills.Skipped) bool { return s.Failed }); at >= 0 {
		return nil, fault.New(fault.Runtime, "write_failed", "%d of %d edges were added; %s", len(p.Applied), len(p.Selected), p.Skipped[at].Reason).
			WithHint("mend that file, and run this again")
	}
	d := &propagateData{Mode: in.Mode, DryRun: !in.writes(), Candidates: []candidate{}, Selected: p.Selected, Applied: p.Applied, Skipped: p.Skipped}
	for _, found := range p.Candidates {
		if in.Mode == "report" {
			found.File = ""
		}
		d.Candidates = append(d.Candidates, candidate{found.ID, found.Source, found.Target, found.Weight, found.Context, found.Confidence, found.Rules, found.File})
	}
	if in.Mode == "apply" && !opts.SelectAll && len(opts.Select) == 0 {
		d.Warnings = append(d.Warnings, "nothing is selected: set applyCandidateIds or applyAllHighConfidence")
	}
	return d, err
}
