package triage

func images(*Case) *conclusion { return nil }
