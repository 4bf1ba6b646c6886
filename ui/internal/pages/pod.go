package pages

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/pager"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// Manifest opens a pod's YAML.
func Manifest(source Source, entry *view.Entry) tea.Msg {
	p := newPage("YAML", entry)
	p.reload = func(screen.Env) tea.Msg {
		return p.load(func(ctx context.Context) (pager.Content, error) {
			text, err := source.Manifest(ctx, entry.Target.Ref())
			return pager.Text(text), err
		})
	}
	return screen.Open(p)
}

// Logs opens the current or previous run's log, at the container that is in trouble.
func Logs(source Source, entry *view.Entry, previous bool) tea.Msg {
	containers, troubled := entry.Item.Pod.Containers, entry.Item.Container
	if len(containers) == 0 {
		return screen.Flash(canvas.Caution, "This pod has no containers on record.")
	}
	shown := max(slices.IndexFunc(containers, func(container model.Container) bool {
		return container.Name == troubled || (troubled == "" && !container.Init)
	}), 0)
	p := newPage("Logs", entry)
	p.pager.OpensAtEnd = true
	p.reload = func(screen.Env) tea.Msg {
		container := containers[shown].Name
		p.pager.Title = "Logs " + entry.Target.String() + " · " + container + canvas.TextIf(previous, " · previous run")
		return p.load(func(ctx context.Context) (pager.Content, error) {
			text, err := source.Logs(ctx, entry.Target.Ref(), container, previous)
			if strings.TrimSpace(text) == "" {
				return pager.Message(canvas.Muted, "The log is empty."), err
			}
			return pager.Text(text), err
		})
	}
	p.ownBindings = func(env screen.Env) []keys.Binding {
		return []keys.Binding{keys.Bind("tab", canvas.TextIf(len(containers) > 1, "container"), "", func() tea.Msg {
			shown = (shown + 1) % len(containers)
			return p.reload(env)
		})}
	}
	return screen.Open(p)
}
