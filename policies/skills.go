package policies

// Skills tunes skill routing.
type Skills struct{}

// Embeddings names the endpoint of the semantic lane.
type Embeddings struct{}

func (s *Settings) checkSkills() error { return nil }

func (s *Settings) checkEmbeddings() error { return nil }
