package view

import (
	"maps"
	"slices"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

// Branch is a top-level heading: a reason, a namespace, a node or an owner.
type Branch struct {
	Title  string
	Groups []*Group
	board.Totals
}

// Group is the entries of one board that share a cause, sorted by name.
type Group struct {
	Key     GroupKey
	Entries []*Entry
	// Lead stands for the group: the entry that the policy would act on first, or else the first that is stuck.
	Lead *Entry
	// Where is the workload, the namespace, or a count of namespaces.
	Where string
	// LikeLead counts the stuck entries that the policy treats as it does Lead, and Held those that it holds.
	LikeLead, Held int
	board.Totals
}

// GroupKey identifies a group from one view to the next.
type GroupKey struct {
	Context string
	board.GroupKey
}

// Arrange groups entries, worst first.
func Arrange(entries []*Entry, by board.Grouping) []*Branch {
	items, byItem := make([]*board.Item, len(entries)), make(map[*board.Item]*Entry, len(entries))
	for i, entry := range entries {
		items[i], byItem[entry.Item] = entry.Item, entry
	}
	var branches []*Branch
	for _, ranked := range board.Tree(items, by) {
		branch := &Branch{Title: ranked.Title, Totals: ranked.Totals}
		for _, group := range ranked.Groups {
			branch.Groups = appendGroups(branch.Groups, group, byItem, by)
		}
		branches = append(branches, branch)
	}
	return branches
}

// appendGroups adds one group for each board, as the same name in two clusters is two things.
func appendGroups(groups []*Group, from *board.Group, byItem map[*board.Item]*Entry, by board.Grouping) []*Group {
	entries := make([]*Entry, len(from.Items))
	for i, item := range from.Items {
		entries[i] = byItem[item]
	}
	first := entries[0].Target.Context
	if !slices.ContainsFunc(entries, func(entry *Entry) bool { return entry.Target.Context != first }) {
		return append(groups, newGroup(from, entries))
	}
	byContext := map[string][]*board.Item{}
	for _, entry := range entries {
		byContext[entry.Target.Context] = append(byContext[entry.Target.Context], entry.Item)
	}
	for _, context := range slices.Sorted(maps.Keys(byContext)) {
		groups = appendGroups(groups, board.Tree(byContext[context], by)[0].Groups[0], byItem, by)
	}
	return groups
}

func newGroup(from *board.Group, entries []*Entry) *Group {
	lead := slices.Index(from.Items, from.Next)
	if lead < 0 {
		lead = max(slices.IndexFunc(entries, (*Entry).Stuck), 0)
	}
	group := &Group{
		Key: GroupKey{entries[0].Target.Context, from.Key}, Entries: entries, Lead: entries[lead], Where: from.Where, Totals: from.Totals,
	}
	leading := treatmentOf(group.Lead.Item)
	for _, entry := range entries {
		if !entry.Stuck() {
			continue
		}
		own := treatmentOf(entry.Item)
		if own == leading {
			group.LikeLead++
		}
		if own.held != "" && own.held != "Done" {
			group.Held++
		}
	}
	return group
}

// treatment is what the policy would do about a pod, leaving aside when.
type treatment struct {
	action            model.Action
	held              string
	enforced, snoozed bool
}

func treatmentOf(item *board.Item) treatment {
	rule := item.Verdict.Rule
	return treatment{item.Action, item.Held, rule != nil && rule.Enforce, item.Snoozed && item.Verdict.Deadline.IsZero()}
}
