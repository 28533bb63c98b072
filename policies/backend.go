package policies

import "time"

// BackendType says how a backend is reached.
type BackendType string

// The backend types.
const (
	BackendClaude    BackendType = "claude"
	BackendCodex     BackendType = "codex"
	BackendGemini    BackendType = "gemini"
	BackendAnthropic BackendType = "anthropic"
	BackendOpenAI    BackendType = "openai"
	BackendCommand   BackendType = "command"
	BackendInbox     BackendType = "inbox"
)

func (BackendType) values() []string {
	return []string{"claude", "codex", "gemini", "anthropic", "openai", "command", "inbox"}
}

// DefaultTimeout bounds one call to a backend that sets no timeout.
const DefaultTimeout = 3 * time.Minute

// Backend is one way to reach a model.
type Backend struct {
	Type           BackendType `json:"type"`
	Model          string      `json:"model,omitempty"`
	BaseURL        string      `json:"base_url,omitempty"`
	APIKeyEnv      string      `json:"api_key_env,omitempty"`
	Command        []string    `json:"command,omitempty"`
	Args           []string    `json:"args,omitempty"`
	Timeout        Duration    `json:"timeout,omitempty"`
	Retries        *int        `json:"retries,omitempty"`
	MaxTokensField string      `json:"max_tokens_field,omitempty"`
	Effort         string      `json:"effort,omitempty"`
}

// Deadline is how long one call may take, retries included.
func (b Backend) Deadline() time.Duration {
	if b.Timeout > 0 {
		return time.Duration(b.Timeout)
	}
	return DefaultTimeout
}

// checkBackend checks one entry of `backends`, whose type is known to be set.
func (s *Settings) checkBackend(at key, b Backend) error {
	switch {
	case b.Type == BackendCommand && len(b.Command) == 0:
		return s.problem(at, "a command backend needs `command`").hint("write `command: [program, argument]`")
	case (b.Type == BackendAnthropic || b.Type == BackendOpenAI) && b.Model == "":
		return s.problem(at, "an %s backend needs `model`", b.Type).hint("add the model's name as the provider spells it")
	}
	return nil
}
