package backend_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/counsel/counsel/advisors/backend"
	"github.com/counsel/counsel/advisors/reply"
	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/testdata/mockmodel"
)

// A rig is a backend with a model behind it that takes one turn.
type rig struct {
	cfg  policies.Backend
	env  []string
	sent func() string // all the text that reached the other side
}

func newRig(t *testing.T, typ policies.BackendType, turn mockmodel.Turn) rig {
	t.Helper()
	if typ == policies.BackendAnthropic || typ == policies.BackendOpenAI {
		server := mockmodel.Start(t, turn)
		return rig{cfg: httpConfig(typ, server.URL), sent: func() string { return server.Requests()[0].Text() }}
	}
	s := newStage(t, typ, actFor(t, typ, turn))
	s.cfg.APIKeyEnv = keyName
	return rig{s.cfg, s.env, func() string { v := s.visit(t); return v.Files["system.md"] + v.Stdin }}
}

// actFor plays a turn as a program would: by its captured output, with the turn's text put in.
func actFor(t *testing.T, typ policies.BackendType, turn mockmodel.Turn) act {
	switch {
	case turn.Hang:
		return act{ExitCode: "killed"}
	case turn.Body != "":
		return act{Stdout: turn.Body}
	case turn.Status != 0:
		return act{Stderr: turn.Text, ExitCode: 1}
	case typ == policies.BackendCommand:
		return act{Stdout: turn.Text}
	}
	a := capture(t, typ, "success")
	text, _ := json.Marshal(turn.Text)
	a.Stdout = strings.NewReplacer(`"VERDICT: LGTM"`, string(text), `"{\"verdict\":\"LGTM\"}"`, string(text)).Replace(a.Stdout)
	return a
}

func (r rig) ask(t *testing.T) (backend.Response, error) { return ask(t, r.cfg, r.env, question) }

// TestConformance holds every backend to the promises of the Backend interface.
func TestConformance(t *testing.T) {
	type starter func(mockmodel.Turn) rig
	promises := map[string]func(t *testing.T, start starter){
		"carries the question and the answer": func(t *testing.T, start starter) {
			r := start(mockmodel.Turn{Text: answer})
			resp, err := r.ask(t)
			if err != nil || resp.Text != answer || resp.CutOff {
				t.Fatalf("got %+v, %v", resp, err)
			}
			if reports := r.cfg.Type != policies.BackendCommand; resp.UsageReported != reports || (resp.OutputTokens > 0) != reports {
				t.Errorf("usage in %+v", resp)
			}
			if sent := r.sent(); !strings.Contains(sent, question.System) || !strings.Contains(sent, question.Prompt) {
				t.Errorf("sent %q", sent)
			}
		},
		"cleans the answer": func(t *testing.T, start starter) {
			if resp, err := start(mockmodel.Turn{Text: "\uFEFFa\x00\r\nb"}).ask(t); err != nil || resp.Text != "a\nb" {
				t.Errorf("got %+v, %v", resp, err)
			}
		},
		"refuses an empty answer": func(t *testing.T, start starter) {
			_, err := start(mockmodel.Turn{Text: " \n"}).ask(t)
			wantError(t, err, "empty")
		},
		"takes the largest answer, and no more": func(t *testing.T, start starter) {
			text := strings.Repeat("x", reply.MaxBytes)
			if resp, err := start(mockmodel.Turn{Text: text}).ask(t); err != nil || resp.Text != text {
				t.Errorf("got %d bytes, %v", len(resp.Text), err)
			}
			_, err := start(mockmodel.Turn{Text: text + "x"}).ask(t)
			wantError(t, err, "larger than")
		},
		"refuses output in another format": func(t *testing.T, start starter) {
			r := start(mockmodel.Turn{Body: "VERDICT: LGTM"})
			if _, err := r.ask(t); (err == nil) != (r.cfg.Type == policies.BackendCommand) {
				t.Errorf("got %v", err)
			}
		},
		"names the cause of a failure, without the key": func(t *testing.T, start starter) {
			noise := strings.Repeat("noise\n", 20_000)
			_, err := start(mockmodel.Turn{Status: http.StatusForbidden, Text: noise + "\x1b[31mquota exceeded\x1b[0m for " + testKey}).ask(t)
			wantError(t, err, "quota exceeded for")
		},
		"keeps its deadline": func(t *testing.T, start starter) {
			r := start(mockmodel.Turn{Hang: true})
			r.cfg.Timeout = policies.Duration(100 * time.Millisecond)
			_, err := r.ask(t)
			wantError(t, err, "no answer within 100ms")
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%v is no deadline error", err)
			}
		},
		"stops when the caller does": func(t *testing.T, start starter) {
			r := start(mockmodel.Turn{Hang: true})
			b, err := backend.New(r.cfg, append(r.env, keyName+"="+testKey))
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(50*time.Millisecond, cancel)
			if _, err := b.Ask(ctx, question); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		},
		"says which key is missing": func(t *testing.T, start starter) {
			r := start(mockmodel.Turn{Text: answer})
			if err := backend.Check(r.cfg, []string{keyName + "=" + testKey}); err != nil {
				t.Error(err)
			}
			r.cfg.APIKeyEnv = "UNSET_KEY"
			wantError(t, backend.Check(r.cfg, r.env), "UNSET_KEY is not set")
			_, err := r.ask(t)
			wantError(t, err, "UNSET_KEY is not set")
		},
	}
	for _, typ := range []policies.BackendType{"claude", "codex", "gemini", "anthropic", "openai", "command"} {
		for name, promise := range promises {
			t.Run(string(typ)+"/"+name, func(t *testing.T) {
				t.Parallel()
				promise(t, func(turn mockmodel.Turn) rig { return newRig(t, typ, turn) })
			})
		}
	}
}

func TestNewRefusesBadSettings(t *testing.T) {
	for want, cfg := range map[string]policies.Backend{
		"cannot be called": {Type: policies.BackendInbox},
		"needs `command`":  {Type: policies.BackendCommand},
		"needs `model`":    {Type: policies.BackendAnthropic},
		"`base_url`":       {Type: policies.BackendOpenAI, Model: "m", BaseURL: "localhost:11434"},
		"max_tokens_field": {Type: policies.BackendOpenAI, Model: "m", MaxTokensField: "limit"},
	} {
		_, err := backend.New(cfg, nil)
		wantError(t, err, want)
	}
}

func TestCheck(t *testing.T) {
	for want, cfg := range map[string]policies.Backend{
		"codex is not on PATH":         {Type: policies.BackendCodex},
		"ANTHROPIC_API_KEY is not set": {Type: policies.BackendAnthropic, Model: "m"},
		"OPENAI_API_KEY is not set":    {Type: policies.BackendOpenAI, Model: "m"},
	} {
		wantError(t, backend.Check(cfg, []string{"PATH=" + t.TempDir()}), want)
	}
	if err := backend.Check(policies.Backend{Type: policies.BackendInbox}, nil); err != nil {
		t.Error(err)
	}
}
