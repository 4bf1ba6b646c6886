package triage

func admission(*Case) *conclusion { return nil }
