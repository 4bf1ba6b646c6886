package triage

func storage(*Case) *conclusion { return nil }
