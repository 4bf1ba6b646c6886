package triage

func staleRevision(*Case) *conclusion { return nil }
