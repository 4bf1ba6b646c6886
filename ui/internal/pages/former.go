package pages

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/pager"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// Counter says how one cluster's workloads are doing, and leaves out those that it cannot see.
type Counter interface {
	Workloads(ids []workload.ID) map[workload.ID]workload.State
}

// counts has the states of each context's workloads.
type counts map[string]map[workload.ID]workload.State

// Formers opens the workloads that have left the list, with their ready counts, which it keeps current.
// It is how a fix that was made elsewhere is verified.
func Formers(list func() []view.Former, counterOf func(context string) Counter) tea.Msg {
	p := newPage("No longer stuck", nil)
	p.pager.SetContent(pager.Message(canvas.Muted, "Reading…"))
	p.reload = func(screen.Env) tea.Msg {
		p.loading.End()
		p.loading = p.scope.Child()
		formers, ids, counters := list(), map[string][]workload.ID{}, map[string]Counter{}
		for _, each := range formers {
			ids[each.Context], counters[each.Context] = append(ids[each.Context], each.ID), counterOf(each.Context)
		}
		return screen.Fetch(p.loading, func(context.Context) (counts, error) {
			found := counts{}
			for name, counter := range counters {
				found[name] = counter.Workloads(ids[name])
			}
			return found, nil
		}, func(_ screen.Env, found counts, _ error) tea.Msg {
			p.pager.SetContent(formerTable(formers, found))
			return screen.After(p.loading, time.Second, p.reload)
		})
	}
	return screen.Open(p)
}

func formerTable(formers []view.Former, found counts) pager.Content {
	if len(formers) == 0 {
		return pager.Message(canvas.Muted, "No workload has left the list since this view was opened.")
	}
	return func(env screen.Env, width int) []canvas.Line {
		rows := []model.Line{{Cells: []string{"WORKLOAD", "NOW", "LEFT", "WAS"}, Tone: model.Muted}}
		for _, each := range formers {
			own := env.In(each.Context)
			state, seen := found[each.Context][each.ID]
			now, tone := howItIs(each.ID, state, seen)
			if !own.View.Status().Current() {
				now, tone = "unknown: not live", model.Caution
			}
			name := env.View.Prefix(each.Context) + each.Namespace + "/" + each.Name
			rows = append(rows, model.Line{Cells: []string{name, now, model.Age(own.Now.Sub(each.Left)) + " ago", each.Was}, Tone: tone})
		}
		return canvas.Sections([]model.Section{{Lines: rows}}, width, false)
	}
}

// howItIs is Good only where the controller counts every replica as ready.
func howItIs(id workload.ID, state workload.State, seen bool) (string, model.Tone) {
	ready := fmt.Sprintf("%d of %d ready", state.Ready, state.Desired)
	switch {
	case !seen && !id.Replicated():
		return "no stuck pod", model.Plain
	case !seen:
		return "gone, or not seen", model.Caution
	case state.Desired == 0 && id.Replicated():
		return "scaled to zero", model.Plain
	case state.Desired == 0:
		return "ended or suspended", model.Plain
	case state.RollingOut:
		return ready + ", rolling out", model.Caution
	case state.Ready < state.Desired:
		return ready, model.Caution
	}
	return ready, model.Good
}
