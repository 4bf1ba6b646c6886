package view

import (
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/model/policy"
)

// Entry is one object in the list. Only Item assumes that it is a pod.
type Entry struct {
	Target target.Target
	// Board is where the entry came from.
	Board *board.Board
	Node  string
	// Since is when it got stuck. Arrived is when it joined the board, or zero if it was there from the start.
	Since, Arrived time.Time
	// Left says how it left the board, and is empty while it is stuck.
	Left    string
	Snoozed bool

	// Item is the pod's diagnosis and verdict.
	Item *board.Item
}

func podEntry(from *board.Board, item *board.Item) Entry {
	return Entry{
		Target: target.Pod(from.Status.Source, item.Pod.Ref), Board: from, Item: item,
		Node: item.Pod.Node, Since: item.Since, Arrived: item.Arrived, Left: item.Left, Snoozed: item.Snoozed,
	}
}

// Stuck is false for an entry that has left, and is shown for a few seconds more.
func (e *Entry) Stuck() bool { return e.Left == "" }

// Headline is the cause in a few words, the same for every entry of a group.
func (e *Entry) Headline() string { return describe.Headline(e.Item.Finding) }

// Evidence is short phrases about this entry alone, separated by commas.
func (e *Entry) Evidence() string { return describe.Evidence(e.Item.Finding) }

// Enforcing reports whether an enforcer acts on some rule of the entry's policy.
func (e *Entry) Enforcing() bool { return enforcing(e.Board) }

func enforcing(current *board.Board) bool {
	return current.Status.Enforced && current.Policy != nil &&
		slices.ContainsFunc(current.Policy.Rules, func(rule policy.Rule) bool { return rule.Enforce })
}

// SearchFields returns, for each entry, the texts that a filter matches.
func SearchFields(entries []*Entry) [][]string {
	headlines := map[board.GroupKey]string{}
	fields := make([][]string, len(entries))
	for i, entry := range entries {
		item := entry.Item
		key := item.Key()
		if _, known := headlines[key]; !known {
			headlines[key] = entry.Headline()
		}
		fields[i] = []string{
			entry.Target.String(), headlines[key], string(item.Reason), string(item.Cause), item.Subject, entry.Node, item.Pod.Workload().Kind,
		}
	}
	return fields
}
