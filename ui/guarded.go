package ui

import (
	"context"

	"github.com/unstick-k8s/unstick/model/plan"
)

// guardedSource is a Source that closes once, never during an action, and runs no action after that.
type guardedSource struct {
	Source
	// lock is a channel, as testing/synctest does not see a goroutine that waits for a mutex as idle.
	lock   chan struct{}
	closed bool
}

func guard(source Source) *guardedSource {
	return &guardedSource{Source: source, lock: make(chan struct{}, 1)}
}

func (s *guardedSource) whileOpen(do func()) {
	s.lock <- struct{}{}
	defer func() { <-s.lock }()
	if !s.closed {
		do()
	}
}

func (s *guardedSource) Execute(ctx context.Context, plans []plan.Plan, report func(plan.Outcome)) {
	s.whileOpen(func() { s.Source.Execute(ctx, plans, report) })
}

func (s *guardedSource) Close() {
	s.whileOpen(func() {
		s.closed = true
		s.Source.Close()
	})
}
