package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model"
)

// KeyHelp is one row of the key table.
type KeyHelp struct {
	// Group says where the keys work, or what they are for.
	Group string
	Keys  []string
	Help  string
}

// Keys lists the dashboard's keys, as its help page does.
func Keys() []KeyHelp {
	a := &app{}
	list, page := &overview{app: a}, &pager{app: a}
	var keys []KeyHelp
	for _, group := range []struct {
		name     string
		bindings []binding
	}{
		{"Act", a.actionBindings(nil, nil)},
		{"Look at a pod", a.podBindings(nil)},
		{"The list", slices.Concat(list.rowBindings(), list.arrangeBindings(), list.leaveBindings())},
		{"Elsewhere", slices.Concat(list.elsewhereBindings(), a.helpBindings())},
		{"Move", a.moveBindings(page, nil)},
		{"On a page", page.readBindings()},
		{"In a confirmation", (&confirmation{app: a}).choiceBindings()},
	} {
		for _, bound := range group.bindings {
			if bound.help != "" {
				keys = append(keys, KeyHelp{group.name, strings.Fields(bound.keys), bound.help})
			}
		}
	}
	return keys
}

func (a *app) helpBindings() []binding {
	return []binding{
		{"ctrl+c", "", "quit from anywhere, stopping any action", func() tea.Cmd { return tea.Quit }},
		{"?", "help", "this help", a.openHelp},
	}
}

func (a *app) openHelp() tea.Cmd {
	if page, isPage := a.top().(*pager); isPage && page.title == "Keys" {
		return a.pop()
	}
	var sections []model.Section
	for _, key := range Keys() {
		if len(sections) == 0 || sections[len(sections)-1].Title != key.Group {
			sections = append(sections, model.Section{Title: key.Group})
		}
		section := &sections[len(sections)-1]
		section.Lines = append(section.Lines, model.Line{Cells: []string{strings.Join(key.Keys, " "), key.Help}})
	}
	a.push(&pager{app: a, title: "Keys", content: sectionContent(append(sections, legend()))})
	return nil
}

func legend() model.Section {
	return model.Section{Title: "Signs", Lines: []model.Line{
		{Cells: []string{"›", "the cursor"}},
		{Cells: []string{"● ○", "marked; partly marked"}},
		{Cells: []string{"new", "joined the list in the last minute"}},
		{Cells: []string{"0 ready", "the workload has no ready replica"}},
		{Cells: []string{"!", "the policy's deadline is under a minute away, or has passed"}},
		{Cells: []string{"?", "a countdown from data that is not current"}},
		{Cells: []string{"WOULD", "nothing happens by itself"}},
		{Cells: []string{"WILL", "a running enforcer acts on this rule"}},
	}}
}
