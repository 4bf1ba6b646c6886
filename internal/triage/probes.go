package triage

func probes(*Case) *conclusion { return nil }
