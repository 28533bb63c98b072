package policies

// Catalogue is an outside source of skills.
type Catalogue struct{}

func (s *Settings) checkCatalogues() error { return nil }
