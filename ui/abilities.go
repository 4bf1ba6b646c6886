package ui

import (
	"context"

	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/model"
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
