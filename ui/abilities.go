package ui

import (
	"context"
	"errors"
	"time"

	"github.com/unstick-k8s/unstick/internal/podlog"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
)

// Source is a released interface, and cannot grow. This file has what a Source may offer beyond it.

// PrepareTargets is Prepare for pods, and for the workloads and nodes that a fix takes.
func (s *guardedSource) PrepareTargets(ctx context.Context, targets []target.Target, request plan.Request, progress func(done int)) []plan.Plan {
	type fixer interface {
		PrepareTargets(context.Context, []target.Target, plan.Request, func(int)) []plan.Plan
	}
	if able, fixes := s.Source.(fixer); fixes {
		return able.PrepareTargets(ctx, targets, request, progress)
	}
	pods := make([]model.Ref, len(targets))
	for i, each := range targets {
		if pods[i] = each.Ref(); !each.IsPod() {
			return []plan.Plan{plan.Make(request, plan.Situation{Target: each, Blocked: &plan.Refusal{Code: "NoAction", Why: "only pods can be acted on here"}})}
		}
	}
	return s.Prepare(ctx, pods, request, progress)
}

// Recheck has the source call itself stale until it has heard from its cluster again. It reports false for one that has no cluster.
func (s *guardedSource) Recheck() bool {
	able, checks := s.Source.(interface{ Recheck() bool })
	return checks && able.Recheck()
}

// Workloads says how each is doing just now, as far as the source can see.
func (s *guardedSource) Workloads(ids []workload.ID) map[workload.ID]workload.State {
	type counter interface {
		Workloads([]workload.ID) map[workload.ID]workload.State
	}
	if able, counts := s.Source.(counter); counts {
		return able.Workloads(ids)
	}
	return nil
}

// FollowLog reports the log, and again whenever it grows, until ctx ends or no more can come.
func (s *guardedSource) FollowLog(ctx context.Context, request podlog.Request, update func(podlog.Tail)) error {
	type follower interface {
		FollowLog(context.Context, podlog.Request, func(podlog.Tail)) error
	}
	if able, follows := s.Source.(follower); follows {
		return able.FollowLog(ctx, request, update)
	}
	text, err := s.Logs(ctx, request.Pod, request.Container, request.Previous)
	if err == nil {
		update(podlog.Of(text))
	}
	return err
}

// SaveLog writes a log to a new file, and returns its name.
func (s *guardedSource) SaveLog(request podlog.Request, text string) (string, error) {
	type saver interface {
		SaveLog(podlog.Request, string) (string, error)
	}
	if able, saves := s.Source.(saver); saves {
		return able.SaveLog(request, text)
	}
	return "", errors.ErrUnsupported
}

// HandOverSeveral is HandOver for the boards of several clusters, each with its own clock.
func (s *guardedSource) HandOverSeveral(boards []*board.Board, clock func(context string) time.Time) (string, error) {
	type writer interface {
		HandOverSeveral([]*board.Board, func(string) time.Time) (string, error)
	}
	if able, writes := s.Source.(writer); writes {
		return able.HandOverSeveral(boards, clock)
	}
	return "", errors.ErrUnsupported
}
