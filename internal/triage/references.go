package triage

func references(*Case) *conclusion { return nil }
