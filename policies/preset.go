package policies

import (
	"embed"
	"strings"
)

//go:embed presets/*.yaml
var presets embed.FS

// PresetNames lists the ready-made policies.
func PresetNames() []string {
	entries, _ := presets.ReadDir("presets") // It is embedded.
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// Preset returns a ready-made policy as a project would commit it.
func Preset(name string) (text string, ok bool) {
	data, err := presets.ReadFile("presets/" + strings.ToLower(name) + ".yaml")
	return string(data), err == nil
}
