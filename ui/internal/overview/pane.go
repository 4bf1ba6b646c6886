package overview

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// InspectDelay is how long the cursor stays on a pod before the pod is read in full.
const InspectDelay = 400 * time.Millisecond

// pane explains the selected row.
type pane struct {
	sourceOf func(context string) Source
	// target is the entry that is being read or has been, and scope that of its read.
	target target.Target
	scope  screen.Scope
	// related is nil until it has been read.
	related *model.Related
}

// follow reads the cursor's entry once, if the cursor rests on it.
func (p *pane) follow(parent screen.Scope, current *view.View, entry *view.Entry) tea.Msg {
	var none, next target.Target
	if entry != nil && entry.Item != nil && entry.Stuck() && current.BoardOf(entry).Status.Current() {
		next = entry.Target()
	}
	if next == p.target {
		return nil
	}
	if p.target != none {
		p.scope.End()
	}
	if p.target, p.related = next, nil; next == none {
		return nil
	}
	p.scope = parent.Child()
	return screen.After(p.scope, InspectDelay, p.inspect)
}

func (p *pane) inspect(screen.Env) tea.Msg {
	source, pod := p.sourceOf(p.target.Context), p.target.Ref()
	return screen.Fetch(p.scope, func(ctx context.Context) (board.Inspection, error) {
		return source.Inspect(ctx, pod)
	}, func(_ screen.Env, inspection board.Inspection, err error) tea.Msg {
		if err == nil { // the pane does without, and the details page shows the error
			p.related = &inspection.Related
		}
		return nil
	})
}

func (p *pane) summary(env screen.Env, entry *view.Entry) []model.Line {
	if p.target != entry.Target() {
		return env.View.Summary(entry, nil, env.Now)
	}
	return env.View.Summary(entry, p.related, env.Now)
}

func (p *pane) draw(env screen.Env, row *outline.Row, width, height int) []canvas.Line {
	entry := row.Entry
	env = env.In(entry.Target().Context)
	title := canvas.Accent.Text(env.View.Prefix(entry.Target().Context) + entry.Target().String())
	if others := row.Count() - 1; others > 0 {
		title = canvas.Join(title, canvas.Muted.Text(" and "+model.Thousands(others)+" more"))
	}
	remark, lines := canvas.Muted.Text(canvas.TextIf(entry.Node() != "", "on "+entry.Node())), p.summary(env, entry)
	if from := env.View.BoardOf(entry); !env.View.Several() || !view.Stale(from) {
		lines = withFixKey(lines, entry, from.Status)
	}
	if entry.Item != nil {
		lines = slices.Concat(lines, latestWarnings(entry.Item, env.Now))
	}
	if !entry.Stuck() {
		lines, remark = []model.Line{
			{Label: "NOW", Text: "it has left the list: " + entry.Left()},
			{Label: "WAS", Text: entry.Symptom(), Tone: model.Muted},
		}, nil
	}
	if env.Roomy() {
		height-- // a gap above the footer
	}
	return append([]canvas.Line{canvas.Rule(title, remark, width)}, fitLines(lines, width, height-1)...)
}

// withFixKey puts the key that takes the fix, or copies its command, where a cut line still shows it.
func withFixKey(lines []model.Line, entry *view.Entry, status board.Status) []model.Line {
	i := slices.IndexFunc(lines, func(line model.Line) bool { return line.Label == "FIX" })
	if i < 0 || entry.Incident() == nil {
		return lines
	}
	switch fix := entry.Incident().Fix; {
	case fix.Action != "" && !status.ReadOnly && status.State != board.File:
		named := strings.HasPrefix(strings.ReplaceAll(lines[i].Text, " ", ""), string(fix.Action))
		lines[i].Text = "press . to " + canvas.TextIf(!named, string(fix.Action)+": ") + lines[i].Text
	case fix.Command != "" && status.State != board.Demo:
		lines[i].Text = "Y copies the command: " + lines[i].Text
	}
	return lines
}

// latestWarnings is the pod's newest warning events, shown if the summary leaves room.
func latestWarnings(item *board.Item, now time.Time) []model.Line {
	events := slices.DeleteFunc(slices.Clone(item.AllFacts().Events), func(event model.Event) bool { return !event.Warning })
	slices.SortStableFunc(events, func(a, b model.Event) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Name, b.Name)) })
	lines := make([]model.Line, min(len(events), 4))
	for i, event := range events[:len(lines)] {
		lines[i] = model.Line{Label: "EVENT", Tone: model.Muted, Text: event.Reason + ": " + event.Message}
		if !event.Last.IsZero() {
			lines[i].Text = model.Age(now.Sub(event.Last)) + " ago, " + lines[i].Text
		}
	}
	return lines
}

// fitLines gives the first few entries one line each, and then hands out the rest of the height in order.
// A command is shown whole or not at all, as half of one is dangerous to copy.
func fitLines(entries []model.Line, width, height int) []canvas.Line {
	const guaranteed = 5
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Text = model.Bound(entries[i].Text, 2000)
	}
	blocks, given := canvas.Entries(entries, width), make([]int, len(entries))
	spare := height
	for i, entry := range entries {
		if entry.Tone != model.Command && height-spare < min(guaranteed, height) {
			given[i], spare = 1, spare-1
		}
	}
	var lines []canvas.Line
	for i, block := range blocks {
		more := min(len(block)-given[i], spare)
		if entries[i].Tone != model.Command {
			more = min(more, max(height/3, 2)-given[i])
		} else if more < len(block) {
			more = 0
		}
		spare -= more
		shown := block[:given[i]+more]
		if last := len(shown) - 1; last >= 0 && len(shown) < len(block) {
			shown[last] = canvas.Join(shown[last].Cut(width-3), canvas.Muted.Text(" …"))
		}
		lines = append(lines, shown...)
	}
	return lines
}
