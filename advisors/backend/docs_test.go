package backend_test

import (
	"os"
	"strings"
	"testing"

	"github.com/counsel/counsel/advisors/backend"
	"github.com/counsel/counsel/policies"
)

func TestDocumentedConfigsLoad(t *testing.T) {
	page, err := os.ReadFile("../../docs/backends.md")
	if err != nil {
		t.Fatal(err)
	}
	built := 0
	for _, block := range strings.Split(string(page), "```yaml")[1:] {
		config, _, _ := strings.Cut(block, "```")
		settings, err := load(config)
		if err != nil {
			t.Fatalf("%v in%s", err, config)
		}
		for name, cfg := range settings.Backends {
			if _, err := backend.New(cfg, nil); err != nil && cfg.Type != policies.BackendInbox {
				t.Errorf("%s: %v", name, err)
			}
			built++
		}
	}
	if built == 0 {
		t.Error("the page has no examples")
	}
}

func TestBadConfigsAreRefusedAtLoad(t *testing.T) {
	for want, setting := range map[string]string{
		"base_url":         "base_url: localhost:11434",
		"api_key_env":      "api_key_env: " + testKey, // the key itself, which must not be repeated
		"max_tokens_field": "max_tokens_field: limit",
		"negative":         "retries: -1",
	} {
		_, err := load("backends:\n  mine:\n    type: openai\n    model: m\n    " + setting + "\n")
		wantError(t, err, want)
	}
}

func load(config string) (*policies.Settings, error) {
	return policies.Load(policies.Sources{User: policies.File{Name: "config.yaml", Data: []byte(config)}})
}
