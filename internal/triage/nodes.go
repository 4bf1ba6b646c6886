package triage

func lostNode(*Case) *conclusion { return nil }
