package backtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/preview"
)

const (
	maxListed = 10
	barWidth  = 30
)

// Sections lays out the recording's span and gaps, and then each rule.
func (r Result) Sections() []model.Section {
	lines := []model.Line{
		{Text: fmt.Sprintf("%s from %s to %s, with %s in trouble.",
			model.Age(r.To.Sub(r.From)), stamp(r.From), stamp(r.To), model.Plural(r.Pods, "pod"))},
		{Tone: model.Muted, Text: "Each rule is replayed as if it were enforced."},
	}
	if r.Workloads > 0 {
		lines = append(lines, model.Line{Text: model.Plural(r.Workloads, "workload") + " could not create pods; no rule acts on that."})
	}
	for _, gap := range r.Gaps[:min(len(r.Gaps), maxListed)] {
		lines = append(lines, model.Line{Label: "GAP", Tone: model.Caution,
			Text: fmt.Sprintf("%s from %s: %s", model.Age(gap.To.Sub(gap.From)), stamp(gap.From), gap.Why)})
	}
	if more := len(r.Gaps) - maxListed; more > 0 {
		lines = append(lines, model.Line{Label: "GAP", Tone: model.Caution, Text: "and " + model.Thousands(more) + " more"})
	}
	if r.compared && len(r.Rules)+len(r.before) == 0 {
		lines = append(lines, model.Line{Text: "Both policies would have done the same."})
	}
	sections := []model.Section{{Title: "Back-test", Lines: lines}}
	for _, rule := range r.before {
		sections = append(sections, rule.section("Before: "))
	}
	prefix := ""
	if r.compared {
		prefix = "After: "
	}
	for _, rule := range r.Rules {
		sections = append(sections, rule.section(prefix))
	}
	return sections
}

func stamp(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

func (r *Rule) section(prefix string) model.Section {
	section := model.Section{Title: prefix + preview.Title(r.Rule)}
	add := func(label string, tone model.Tone, format string, args ...any) {
		section.Lines = append(section.Lines, model.Line{Label: label, Tone: tone, Text: fmt.Sprintf(format, args...)})
	}
	if r.Matched == 0 {
		add("", model.Muted, "matched nothing")
		return section
	}
	add("ACTED ON", model.Plain, "%s of the %s that it matched", model.Thousands(len(r.Actions)), model.Plural(r.Matched, "pod"))
	if len(r.Actions) > 0 {
		tone := model.Good
		if r.Count(Recovered) > 0 {
			tone = model.Danger
		}
		add("RECOVERED", tone, "%s of those recovered by themselves%s", model.Thousands(r.Count(Recovered)), r.slowestRecoveries())
		add("UNKNOWN", model.Plain, "%s deleted, %s still stuck at the end", model.Thousands(r.Count(Deleted)), model.Thousands(r.Count(StillStuck)))
	}
	ended := r.Count(EndedByUnstick)
	if ended > 0 {
		add("ENDED", model.Caution, "%s failed by unstick itself, so their outcome is unknown", model.Thousands(ended))
	}
	if failed := r.Count(Failed); failed > 0 {
		add("FAILED", model.Plain, "%s failed anyway", model.Thousands(failed))
	}
	if len(r.Actions) > 0 && r.Action.Destructive() {
		add("FREED", model.Plain, "%.2f CPU hours, %.2f GPU hours", r.CPUHours, r.GPUHours)
	}
	if r.Futile > 0 {
		add("FUTILE", model.Caution, "%s would have been recreated with the same fault", model.Thousands(r.Futile))
	}
	for _, code := range slices.Sorted(maps.Keys(r.HeldBy)) {
		add("HELD", model.Caution, "%s by %s", model.Thousands(r.HeldBy[code]), code)
	}
	if r.Action != model.None && ended > 0 {
		add("SAFE", model.Caution, "%s; but unstick ended %s that might have recovered, so record without enforcement before you trust that", r.advice(), model.Plural(ended, "pod"))
	} else if r.Action != model.None {
		add("SAFE", model.Plain, "%s", r.advice())
	}
	section.Lines = append(section.Lines, r.histogramRows()...)
	return section
}

func (r *Rule) slowestRecoveries() string {
	recovered := slices.DeleteFunc(slices.Clone(r.Actions), func(action Action) bool { return action.Outcome != Recovered })
	slices.SortStableFunc(recovered, func(a, b Action) int { return cmp.Compare(b.stuckFor, a.stuckFor) })
	var names []string
	for _, action := range recovered[:min(len(recovered), maxListed)] {
		names = append(names, action.String()+" after "+model.Age(action.stuckFor))
	}
	if len(recovered) > maxListed {
		names = append(names, "…")
	}
	return strings.TrimSuffix(": "+strings.Join(names, ", "), ": ")
}

func (r *Rule) advice() string {
	switch {
	case r.Unavoidable > 0:
		return fmt.Sprintf("no 'after' is enough: %s that recovered came due by attempts or by %s", model.Plural(r.Unavoidable, "pod"), model.AnnotationAfter)
	case r.SafeAfter == 0:
		return "no pod that it could act on recovered, so the recording sets no bound on 'after'"
	}
	return "the shortest 'after' with no false kill is " + model.Span(r.SafeAfter)
}

func (r *Rule) histogramRows() []model.Line {
	if len(r.Recoveries) == 0 {
		return nil
	}
	buckets := r.Histogram()
	most := slices.MaxFunc(buckets, func(a, b Bucket) int { return cmp.Compare(a.Pods, b.Pods) }).Pods
	rows, shown := []model.Line{{Tone: model.Muted, Cells: []string{"recovered in", "pods", ""}}}, 0
	for i, bucket := range buckets {
		if bucket.Pods == 0 && (shown == 0 || shown == len(r.Recoveries)) {
			continue
		}
		shown += bucket.Pods
		label := "under " + bucket.Under
		if bucket.Under == "" {
			label = buckets[i-1].Under + " or more"
		}
		rows = append(rows, model.Line{Cells: []string{label, model.Thousands(bucket.Pods), strings.Repeat("#", (bucket.Pods*barWidth+most-1)/most)}})
	}
	return rows
}

// MarshalJSON writes the BackTest document.
func (r Result) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		APIVersion string    `json:"apiVersion"`
		Kind       string    `json:"kind"`
		From       time.Time `json:"from"`
		To         time.Time `json:"to"`
		Pods       int       `json:"pods"`
		Workloads  int       `json:"workloads,omitempty"`
		Gaps       []Gap     `json:"gaps"`
		Rules      []*Rule   `json:"rules"`
		Before     []*Rule   `json:"before,omitzero"`
	}{model.APIVersion, "BackTest", r.From.UTC(), r.To.UTC(), r.Pods, r.Workloads, append([]Gap{}, r.Gaps...), append([]*Rule{}, r.Rules...), r.before})
}

// MarshalJSON writes one of the document's rules.
func (r *Rule) MarshalJSON() ([]byte, error) {
	safeAfter := ""
	if r.SafeAfter > 0 && r.Unavoidable == 0 {
		safeAfter = model.Span(r.SafeAfter)
	}
	round := func(hours float64) float64 { return math.Round(hours*1e4) / 1e4 }
	return json.Marshal(struct {
		Name        string         `json:"name"`
		Action      model.Action   `json:"action"`
		After       string         `json:"after"`
		Enforce     bool           `json:"enforce"`
		Matched     int            `json:"matched"`
		Acted       int            `json:"acted"`
		Recovered   int            `json:"recovered"`
		Failed      int            `json:"failed"`
		Ended       int            `json:"endedByUnstick,omitempty"`
		Unknown     int            `json:"unknown"`
		Futile      int            `json:"futile"`
		HeldBy      map[string]int `json:"heldBy"`
		CPUHours    float64        `json:"cpuHours"`
		GPUHours    float64        `json:"gpuHours"`
		SafeAfter   string         `json:"safeAfter"`
		Unavoidable int            `json:"unavoidable"`
		Histogram   []Bucket       `json:"histogram"`
		Actions     []Action       `json:"actions"`
	}{
		r.Name, r.Action, model.Span(r.After), r.Enforce, r.Matched, len(r.Actions), r.Count(Recovered), r.Count(Failed),
		r.Count(EndedByUnstick), r.Count(Deleted, StillStuck, EndedByUnstick),
		r.Futile, r.HeldBy, round(r.CPUHours), round(r.GPUHours), safeAfter, r.Unavoidable, r.Histogram(), append([]Action{}, r.Actions...),
	})
}
