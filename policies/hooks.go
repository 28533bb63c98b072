package policies

// Hooks says how agent hooks behave. Whatever it says, they record activity.
type Hooks struct {
	// Brief adds the one-line skill brief to a prompt.
	Brief Switch `json:"brief"`
	// Notices tells an agent when a trigger first holds.
	Notices Switch `json:"notices"`
	// Stop and Push say what a shut gate does to an agent that stops or pushes.
	Stop HookAction `json:"stop"`
	Push HookAction `json:"push"`
}

// HookAction is what a hook does about a shut gate.
type HookAction string

// The hook actions.
const (
	HookOff   HookAction = "off"
	HookWarn  HookAction = "warn"
	HookBlock HookAction = "block"
)

func (HookAction) values() []string { return []string{"off", "warn", "block"} }
