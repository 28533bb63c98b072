package policies

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/goccy/go-yaml/ast"
	"github.com/knadh/koanf/v2"
)

//go:embed defaults/*.yaml
var defaults embed.FS

// File is the content of a settings file, and the name to blame it by.
type File struct {
	Name string
	Data []byte
}

// ReadFile reads a settings file. A missing file is the zero File, which sets
// nothing.
func ReadFile(path string) (File, error) {
	data, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	}
	if err != nil {
		return File{}, &Problem{Source: path, Message: errors.Unwrap(err).Error(), Hint: "make it a readable file, or remove it"}
	}
	return File{Name: path, Data: data}, nil
}

// Sources are the layers above the embedded defaults. All are optional.
type Sources struct {
	User    File
	Project File
	Env     Env
	// Flags maps a top-level key to the value of the flag of the same name.
	Flags map[string]string
}

// Load merges and checks every layer. What is wrong is a *Problem.
func Load(src Sources) (*Settings, error) {
	l := newLoader()
	names, err := fs.Glob(defaults, "defaults/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		data, err := defaults.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if err := l.file(File{name, data}, defaultLayer); err != nil {
			return nil, err
		}
	}
	s, err := l.merge(src)
	if err != nil {
		return nil, err
	}
	if err := s.checkEach(s.checkStage, s.checkGates, s.checkAdvisors, s.checkSkills, s.checkConfig); err != nil {
		return nil, err
	}
	return s, nil
}

// LoadConfig is Load for a caller that needs only the user's keys. It reads
// neither the project policy nor its defaults, so it is quick, and works beside
// a broken policy.
func LoadConfig(src Sources) (*Config, error) {
	src.Project = File{}
	s, err := newLoader().merge(src)
	if err != nil {
		return nil, err
	}
	if err := s.checkConfig(); err != nil {
		return nil, err
	}
	return &s.Config, nil
}

// ParsePolicy reads a project policy over the defaults alone, so that no user
// config or variable can loosen it.
func ParsePolicy(f File) (*Policy, error) {
	s, err := Load(Sources{Project: f})
	if err != nil {
		return nil, err
	}
	return &s.Policy, nil
}

func (s *Settings) checkEach(checks ...func() error) error {
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

type loader struct {
	merged  *koanf.Koanf
	origins origins
}

func newLoader() *loader {
	// Names such as gpt-4.1 hold dots, so the delimiter is one that no key has.
	return &loader{merged: koanf.New("\x00"), origins: origins{keys: map[string]origin{}}}
}

func (l *loader) merge(src Sources) (*Settings, error) {
	if err := l.file(src.User, userLayer); err != nil {
		return nil, err
	}
	if err := l.file(src.Project, projectLayer); err != nil {
		return nil, err
	}
	for _, entry := range src.Env {
		name, value, _ := strings.Cut(entry, "=")
		if rest, ok := strings.CutPrefix(name, "COUNSEL_"); ok {
			if err := l.single(strings.Split(strings.ToLower(rest), "__"), value, origin{layer: envLayer, source: name}); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range sortedKeys(src.Flags) {
		if err := l.single(key{name}, src.Flags[name], origin{layer: flagLayer, source: "--" + name}); err != nil {
			return nil, err
		}
	}
	s := &Settings{origins: l.origins}
	conf := koanf.UnmarshalConf{Tag: "json", DecoderConfig: &mapstructure.DecoderConfig{Result: s, Squash: true}}
	if err := l.merged.UnmarshalWithConf("", s, conf); err != nil {
		return nil, fmt.Errorf("merge settings: %w", err)
	}
	s.SigningKey, s.Store = src.Env.ExpandHome(s.SigningKey), src.Env.ExpandHome(s.Store)
	return s, nil
}

func (l *loader) decoder(o origin) *decoder {
	return &decoder{origin: o, origins: l.origins.keys, anchors: map[string]ast.Node{}}
}

func (l *loader) file(f File, in layer) error {
	if f.Name == "" {
		return nil
	}
	d := l.decoder(origin{layer: in, source: f.Name})
	root, err := d.parse(f.Data)
	if err != nil {
		return err
	}
	if in != defaultLayer {
		l.origins.files = append(l.origins.files, f.Name)
	}
	if err := d.checkVersion(root); err != nil {
		return err
	}
	schema := reflect.TypeFor[Settings]()
	if in == projectLayer {
		schema = reflect.TypeFor[Policy]()
	}
	v, err := d.value(root, schema, nil)
	if t, ok := v.(tree); ok {
		return l.merged.Load(provider(t), nil)
	}
	return err
}

// checkVersion comes before any other check, because a newer file is likely to
// hold keys that would be reported as slips.
func (d *decoder) checkVersion(root ast.Node) error {
	m, ok := root.(ast.MapNode)
	if !ok {
		return nil
	}
	for entries := m.MapRange(); entries.Next(); {
		if entries.Key().GetToken().Value != "version" {
			continue
		}
		v, err := d.value(entries.Value(), reflect.TypeFor[int](), key{"version"})
		if n, ok := v.(int); ok && (n < 1 || n > Version) {
			return d.problem(entries.Key(), "version %d is not one that this counsel reads", n).
				hint(fmt.Sprintf("upgrade counsel, or write `version: %d`", Version))
		}
		return err
	}
	return nil
}

// single sets one key from a variable or a flag. A variable that starts with no
// setting's name, such as COUNSEL_TRUSTED, is someone else's.
func (l *loader) single(at key, text string, o origin) error {
	t := reflect.TypeFor[Settings]()
	if _, known := fieldType(t, at[0]); !known || text == "" || at[0] == "version" {
		return nil
	}
	d := l.decoder(o)
	for i, name := range at {
		next, ok := fieldType(t, name)
		if !ok && t.Kind() == reflect.Struct {
			return d.unknownKey(nil, t, at[:i+1])
		} else if !ok {
			return d.problem(nil, "%s has no keys", at[:i]).hint("shorten the variable's name")
		}
		t = next
	}
	var node ast.Node = &ast.StringNode{BaseNode: &ast.BaseNode{}, Value: text}
	if slices.Contains([]reflect.Kind{reflect.Slice, reflect.Map, reflect.Struct}, t.Kind()) {
		var err error
		if node, err = d.parse([]byte(text)); err != nil {
			return err
		}
	}
	v, err := d.value(node, t, at)
	if err != nil || v == nil {
		return err
	}
	d.remember(at, nil)
	for _, name := range slices.Backward(at[1:]) {
		v = tree{name: v}
	}
	return l.merged.Load(provider{at[0]: v}, nil)
}

// provider hands koanf a layer that is already decoded and checked.
type provider tree

func (p provider) Read() (tree, error)      { return p, nil }
func (provider) ReadBytes() ([]byte, error) { return nil, errors.ErrUnsupported }
