package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/dialog"
	"github.com/unstick-k8s/unstick/ui/internal/picker"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

const allNamespaces = "all namespaces"

func (a *app) pickContext() tea.Msg {
	if a.options.Open == nil || len(a.options.Contexts) == 0 {
		return screen.Flash(canvas.Caution, "There is no other context to switch to.")
	}
	return screen.Open(picker.New(picker.Options{
		Title: "Contexts", Names: a.options.Contexts, Current: a.conn.view().Status().Source,
		Pick: func(name string) tea.Msg { return a.connect(name, nil) },
	}))
}

func (a *app) pickNamespace() tea.Msg {
	status := a.conn.view().Status()
	if a.options.Open == nil || status.Source == "" {
		return screen.Flash(canvas.Caution, "Namespaces cannot be switched here. Filter with / instead.")
	}
	current := cmp.Or(strings.Join(status.Namespaces, ","), allNamespaces)
	return screen.Open(picker.New(picker.Options{
		Title: "Namespaces", Names: slices.Compact([]string{allNamespaces, current}), Current: current, FreeText: true, ListMore: a.conn.source.Namespaces,
		Pick: func(name string) tea.Msg {
			if name == allNamespaces {
				name = ""
			}
			return a.connect(status.Source, strings.Fields(strings.ReplaceAll(name, ",", " ")))
		},
	}))
}

// connect keeps the present source until the new one has opened.
func (a *app) connect(kubeContext string, namespaces []string) tea.Msg {
	start := func(attempt screen.Scope) tea.Msg {
		// The new connection ends with the attempt, unless that succeeds.
		scope := a.root.Child()
		detach := context.AfterFunc(attempt.Context, scope.End)
		return screen.Fetch(attempt, func(context.Context) (*guardedSource, error) {
			opened, err := a.options.Open(scope.Context, kubeContext, namespaces)
			if err != nil {
				return nil, err
			}
			source := guard(opened)
			context.AfterFunc(scope.Context, source.Close)
			return source, nil
		}, func(_ screen.Env, source *guardedSource, err error) tea.Msg {
			if err != nil {
				return screen.CloseThen(screen.Flash(canvas.Danger, "Could not switch to "+kubeContext+": "+err.Error()))
			}
			detach()
			return a.replaceConnection(scope, source)
		})
	}
	return screen.Open(&dialog.Waiting{Title: "Switching", Status: func() string { return "Connecting to " + kubeContext + "…" }, Start: start})
}

// replaceConnection keeps nothing of the old one but the grouping.
func (a *app) replaceConnection(scope screen.Scope, source *guardedSource) tea.Msg {
	old := a.conn
	old.scope.End()
	a.conn = newConnection(scope, source, old.overview.Shape().Grouping)
	a.layers, a.pendingInput, a.now, a.typedAt = nil, nil, source.Now(), source.Now()
	return screen.Sequence{a.conn.awaitBoard(nil), tea.Cmd(func() tea.Msg {
		old.source.Close()
		return nil
	})}
}
