package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

// Change is one line of list --watch.
type Change struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Now        time.Time `json:"now"`
	// Type is added, changed or removed for a pod, and blind or current for the view itself.
	Type string `json:"type"`
	// Detail is how a removed pod left, or why the view is blind.
	Detail string   `json:"detail,omitempty"`
	Item   *Finding `json:"item,omitempty"`

	cells []string
}

// Changes turns a series of boards into what changed between them.
type Changes struct {
	items map[string]*board.Item
	blind bool
}

// Since returns what differs from the last current board. A board that is not current changes no pod.
func (c *Changes) Since(current *board.Board, now time.Time) []Change {
	var changes []Change
	note := func(kind, detail string, item *board.Item) {
		change := Change{APIVersion: model.APIVersion, Kind: "FindingChange", Now: second(now), Type: kind, Detail: model.Clean(detail)}
		if item != nil {
			change.Item, change.cells = new(NewFinding(item, now)), row(item, current.Status, now, true)
		}
		changes = append(changes, change)
	}
	if blind := !current.Status.Current(); blind != c.blind {
		if c.blind = blind; blind {
			note("blind", cmp.Or(current.Status.Problem, "catching up"), nil)
		} else {
			note("current", "", nil)
		}
	}
	if c.blind {
		return changes
	}
	items := map[string]*board.Item{}
	for _, item := range current.Sorted() {
		items[item.Pod.UID] = item
		if old := c.items[item.Pod.UID]; old == nil {
			note("added", "", item)
		} else if old != item && gist(old) != gist(item) {
			note("changed", "", item)
		}
		delete(c.items, item.Pod.UID)
	}
	left := map[string]string{}
	for _, item := range current.Departed {
		left[item.Pod.UID] = item.Left
	}
	for _, uid := range slices.Sorted(maps.Keys(c.items)) {
		note("removed", left[uid], c.items[uid])
	}
	c.items = items
	return changes
}

type findingGist struct {
	Finding
	deadline time.Time
}

// gist leaves out the message, which flaps between an error and its back-off.
func gist(item *board.Item) findingGist {
	finding := flatten(item)
	finding.Message, finding.Owner, finding.Deadline = "", nil, nil
	return findingGist{finding, second(item.Verdict.Deadline)}
}

// Print writes the change as one line for people.
func (c Change) Print(out io.Writer, wide bool) error {
	cells := []string{c.Now.Format(time.RFC3339), c.Type}
	if c.Item != nil {
		cells = append(cells, c.Item.Namespace+"/"+c.Item.Name, string(c.Item.Reason)+"/"+string(c.Item.Cause))
		if c.Type != "removed" && wide {
			cells = append(cells, c.cells[4:]...)
		} else if c.Type != "removed" {
			cells = append(cells, c.cells[4:7]...)
		}
	}
	return Columns(out, "", [][]string{append(cells, c.Detail)})
}
