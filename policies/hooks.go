package policies

// Hooks says how agent hooks behave.
type Hooks struct{}
