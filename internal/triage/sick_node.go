package triage

func sickNode(*Case) *conclusion { return nil }
