package ui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
)

// podBindings are the keys that look at a pod. Without one they do nothing.
func (a *app) podBindings(pod *board.Item) []binding {
	with := func(open func(*board.Item) tea.Cmd) func() tea.Cmd {
		return func() tea.Cmd {
			if pod == nil {
				return nil
			}
			return open(pod)
		}
	}
	return []binding{
		{"d", "", "details: conditions, containers, events, owner and node", with(a.openDetails)},
		{"l", textIf(pod != nil, "logs"), "logs; tab goes to the next container", with(func(item *board.Item) tea.Cmd { return a.openLogs(item, false) })},
		{"p", textIf(pod != nil, "previous"), "logs of the previous run", with(func(item *board.Item) tea.Cmd { return a.openLogs(item, true) })},
		{"y", textIf(pod != nil, "yaml"), "YAML", with(a.openManifest)},
		{"c", "", "copy the pod's name", with(func(item *board.Item) tea.Cmd { return a.copy(item.Pod.Name) })},
		{"Y", "", "copy the suggested command", with(a.copyCommand)},
	}
}

// podPage is a page about one pod, on which the pod's keys work. It replaces one of the same kind.
func (a *app) podPage(item *board.Item, kind string) *pager {
	if top, isPage := a.top().(*pager); isPage && strings.HasPrefix(top.title, kind) {
		a.pop()
	}
	targets := func() []*board.Item {
		if current := a.link.item(item.Pod.UID); current != nil && current.Left == "" {
			return []*board.Item{current}
		}
		return nil
	}
	return &pager{app: a, title: kind + " " + item.Pod.String(), targets: targets, moreKeys: func() []binding {
		actions := a.actionBindings(targets, targets())
		return slices.Concat(actions[:1], a.podBindings(item), actions[1:],
			[]binding{{"P", "", "", func() tea.Cmd { return a.openPreview(item) }}})
	}}
}

// copy uses the terminal's clipboard, which also works over SSH but never answers.
func (a *app) copy(text string) tea.Cmd {
	return tea.Batch(tea.SetClipboard(model.Clean(text)), a.say(canvas.Good, "Sent to the clipboard: "+text))
}

func (a *app) copyCommand(item *board.Item) tea.Cmd {
	for _, line := range describe.Summary(a.link.overview.pane.enriched(item), a.link.status(), a.now).Lines {
		if line.Tone == model.Command {
			return a.copy(line.Text)
		}
	}
	return a.say(canvas.Caution, "There is no command to suggest for this pod.")
}

func (a *app) openManifest(item *board.Item) tea.Cmd {
	source := a.link.source
	return a.load(a.podPage(item, "YAML"), func() func(context.Context) (content, error) {
		return func(ctx context.Context) (content, error) {
			text, err := source.Manifest(ctx, item.Pod.Ref)
			return textContent(text), err
		}
	})
}

func (a *app) openLogs(item *board.Item, previous bool) tea.Cmd {
	containers, source := item.Pod.Containers, a.link.source
	if len(containers) == 0 {
		return a.say(canvas.Caution, "This pod has no containers on record.")
	}
	at := max(slices.IndexFunc(containers, func(container model.Container) bool {
		return container.Name == item.Container || (item.Container == "" && !container.Init)
	}), 0)
	page := a.podPage(item, "Logs")
	page.fromEnd = true
	podKeys := page.moreKeys
	page.moreKeys = func() []binding {
		return append([]binding{{"tab", textIf(len(containers) > 1, "container"), "", func() tea.Cmd {
			at = (at + 1) % len(containers)
			return page.reload()
		}}}, podKeys()...)
	}
	return a.load(page, func() func(context.Context) (content, error) {
		container := containers[at].Name
		page.title = "Logs " + item.Pod.String() + " · " + container + textIf(previous, " · previous run")
		return func(ctx context.Context) (content, error) {
			text, err := source.Logs(ctx, item.Pod.Ref, container, previous)
			if strings.TrimSpace(text) == "" {
				return messageContent(canvas.Muted, "The log is empty."), err
			}
			return textContent(text), err
		}
	})
}

func textContent(text string) content {
	return func(width int) []canvas.Line {
		var lines []canvas.Line
		for line := range strings.Lines(text) {
			line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
			lines = append(lines, canvas.Plain.Text(" "+model.Bound(ansi.Strip(line), 16<<10)).Break(width)...)
		}
		return lines
	}
}
