package pages

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// details shows the board's facts at once, adds what a fresh read finds around the pod, and takes
// new events from each later board.
type details struct {
	page   *Page
	source Source

	inspection board.Inspection
	// listed is set while the pod is on the board, which then has the newest facts.
	listed    bool
	inspected bool
	problem   error
}

// Details opens all that is known about a pod.
func Details(source Source, entry *view.Entry) tea.Msg {
	p := newPage("Details", entry)
	d := &details{page: p, source: source, listed: entry.Stuck()}
	d.setItem(entry.Item)
	p.pager.ShowsAges, p.reload, p.viewChanged = true, d.inspect, d.followBoard
	p.pager.SetContent(d.layout)
	return screen.Open(p)
}

// setItem takes the board's facts, and keeps the related objects of the last read.
func (d *details) setItem(item *board.Item) {
	own := *item
	if d.inspected {
		own.Related = d.inspection.Related
	}
	d.inspection = board.Inspection{Facts: own.Facts, Related: own.Related, Assessment: board.Assessment{Item: &own, Finding: own.Finding}}
	d.page.pager.Invalidate()
}

func (d *details) inspect(screen.Env) tea.Msg {
	pod := d.page.Subject.Target.Ref()
	return screen.Fetch(d.page.scope, func(ctx context.Context) (board.Inspection, error) {
		return d.source.Inspect(ctx, pod)
	}, func(env screen.Env, inspection board.Inspection, err error) tea.Msg {
		d.page.pager.Invalidate()
		if d.problem = err; err != nil {
			return nil
		}
		d.inspection, d.inspected = inspection, true
		return d.followBoard(env)
	})
}

// followBoard reads the pod once more when it leaves the board, to show how it ended up.
func (d *details) followBoard(env screen.Env) tea.Msg {
	wasListed := d.listed
	if d.listed = d.page.current != nil; d.listed {
		d.setItem(d.page.current.Item)
	} else if wasListed {
		d.page.pager.Invalidate()
		return d.inspect(env)
	}
	return nil
}

func (d *details) layout(env screen.Env, width int) []canvas.Line {
	var notes []model.Line
	if !d.listed {
		notes = append(notes, model.Line{Text: "This pod has left the list, and this page no longer follows it.", Tone: model.Caution})
	}
	if d.problem != nil {
		notes = append(notes, model.Line{Text: "Showing what was last seen, as it could not be read again: " + d.problem.Error(), Tone: model.Caution})
	}
	sections := canvas.Untitled(describe.Details(d.inspection, env.View.Status(), env.Now))
	if len(notes) > 0 {
		sections = append([]model.Section{{Lines: notes}}, sections...)
	}
	return canvas.Sections(sections, width, true)
}
