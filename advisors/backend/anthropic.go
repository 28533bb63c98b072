package backend

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/counsel/counsel/policies"
)

// anthropic asks through the Anthropic Messages API.
type anthropic struct{ endpoint }

func newAnthropic(cfg policies.Backend, env environ) (driver, error) {
	base := cmp.Or(anthropicRoot(cfg.BaseURL), "https://api.anthropic.com")
	e, err := newEndpoint(cfg, env, base, "/v1/messages", "api.anthropic.com", "ANTHROPIC_API_KEY")
	return anthropic{e}, err
}

// anthropicRoot accepts a base URL with or without its "/v1".
func anthropicRoot(base string) string {
	return strings.TrimSuffix(strings.TrimRight(base, "/"), "/v1")
}

// anthropicRequest has no sampling settings, which newer models refuse.
type anthropicRequest struct {
	Model     string        `json:"model"`
	MaxTokens int           `json:"max_tokens"`
	System    string        `json:"system,omitempty"`
	Messages  []chatMessage `json:"messages"`
	Output    struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
}

type anthropicMessage struct {
	Model      string
	Content    content
	StopReason string `json:"stop_reason"`
	Usage      *anthropicUsage
}

type anthropicUsage struct {
	Input        int `json:"input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	Output       int `json:"output_tokens"`
	Details      struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (a anthropic) ask(ctx context.Context, req Request) (Response, error) {
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if a.keyName != "" {
		header.Set("X-Api-Key", a.env.key(a.keyName))
	}
	body := anthropicRequest{Model: a.cfg.Model, MaxTokens: providerLimit(a.cfg, req), System: req.System, Messages: []chatMessage{{"user", req.Prompt}}}
	body.Output.Effort = a.cfg.Effort
	var message anthropicMessage
	if err := a.post(ctx, header, body, &message); err != nil {
		return Response{}, err
	}
	return finishAnthropic(Response{Text: string(message.Content), Model: message.Model}, message.Usage, message.StopReason)
}

func finishAnthropic(resp Response, usage *anthropicUsage, stopReason string) (Response, error) {
	if usage != nil && usage.Output > 0 {
		resp.InputTokens = usage.Input + usage.CacheRead + usage.CacheWritten
		resp.OutputTokens, resp.UsageReported = usage.Output-usage.Details.Thinking, true
	}
	switch stopReason {
	case "end_turn", "stop_sequence", "":
	case "refusal":
		return Response{}, errRefused
	default: // a reason that we do not know is not taken for a finished answer
		resp.CutOff = true
	}
	return resp, nil
}
