package triage

func process(*Case) *conclusion { return nil }
