package triage

func placement(*Case) *conclusion { return nil }
