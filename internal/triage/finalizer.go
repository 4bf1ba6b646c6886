package triage

func finalizer(*Case) *conclusion { return nil }
