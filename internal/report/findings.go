// Package report prints boards, explanations and history, for people and for programs.
// Nothing from a cluster leaves it with a control character in it.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"sigs.k8s.io/yaml"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
)

// FindingList is the document of -o json. Fields may be added, never changed.
type FindingList struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Now        time.Time `json:"now"`
	// Warnings say what could not be judged.
	Warnings []string  `json:"warnings,omitempty"`
	Items    []Finding `json:"items"`
}

// Finding is one stuck pod.
type Finding struct {
	Namespace string       `json:"namespace"`
	Name      string       `json:"name"`
	UID       string       `json:"uid"`
	Node      string       `json:"node"`
	Owner     *Owner       `json:"owner"`
	Workload  Owner        `json:"workload"`
	Container string       `json:"container"`
	Reason    model.Reason `json:"reason"`
	Cause     model.Cause  `json:"cause"`
	Subject   string       `json:"subject"`
	Message   string       `json:"message"`
	Why       string       `json:"why"`
	Next      string       `json:"next"`
	Since     time.Time    `json:"since"`
	Attempts  int          `json:"attempts"`
	Rule      string       `json:"rule"`
	Action    model.Action `json:"action"`
	Deadline  *time.Time   `json:"deadline"`
	Held      string       `json:"held"`

	Estimated    bool   `json:"estimated,omitempty"`
	Remembered   bool   `json:"remembered,omitempty"`
	Recovering   bool   `json:"recovering,omitempty"`
	Probable     bool   `json:"probable,omitempty"`
	NotRecurring bool   `json:"notRecurring,omitempty"`
	Note         string `json:"note,omitempty"`
}

// Owner is a pod's controller or its workload.
type Owner struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func second(moment time.Time) time.Time { return moment.UTC().Truncate(time.Second) }

// NewFinding flattens the item, and adds the sentences that explain prints.
func NewFinding(item *board.Item, now time.Time) Finding {
	finding := flatten(item)
	for _, line := range describe.Summary(item, board.Status{}, now).Lines {
		switch line.Label {
		case "WHY":
			finding.Why = model.Clean(line.Text)
		case "NEXT":
			finding.Next = model.Clean(line.Text)
		}
	}
	return finding
}

func flatten(item *board.Item) Finding {
	pod, workload, clean := item.Pod, item.Pod.Workload(), model.Clean
	finding := Finding{
		Namespace: clean(pod.Namespace), Name: clean(pod.Name), UID: clean(pod.UID), Node: clean(pod.Node),
		Workload: Owner{clean(workload.Kind), clean(workload.Name)}, Container: clean(item.Container),
		Reason: item.Reason, Cause: item.Cause, Subject: clean(item.Subject), Message: clean(item.Message),
		Since: second(item.Since), Attempts: item.Attempts, Action: item.Action, Held: item.Held,
		Estimated: item.Estimated, Remembered: item.Remembered, Recovering: item.Recovering, Probable: item.Probable,
		NotRecurring: item.NotRecurring, Note: clean(pod.Annotations[model.AnnotationNote]),
	}
	if pod.Owner.Kind != "" {
		finding.Owner = &Owner{clean(pod.Owner.Kind), clean(pod.Owner.Name)}
	}
	if item.Verdict.Rule != nil {
		finding.Rule = clean(item.Verdict.Rule.Name)
	}
	if !item.Verdict.Deadline.IsZero() {
		finding.Deadline = new(second(item.Verdict.Deadline))
	}
	return finding
}

// NewFindingList lists the board's pods, worst first.
func NewFindingList(current *board.Board, now time.Time) FindingList {
	list := FindingList{APIVersion: model.APIVersion, Kind: "FindingList", Now: second(now), Warnings: Warnings(current.Status), Items: []Finding{}}
	for _, item := range current.Sorted() {
		list.Items = append(list.Items, NewFinding(item, now))
	}
	return list
}

// Warnings lists everything about a status that qualifies what the board says.
func Warnings(status board.Status) []string {
	var warnings []string
	for _, notice := range status.Notices {
		warnings = append(warnings, model.Clean(notice))
	}
	if status.PolicyProblem != "" {
		warnings = append(warnings, model.Clean("using policy "+status.PolicyName+", because the newest is broken: "+status.PolicyProblem))
	}
	if status.Problem != "" {
		warnings = append(warnings, model.Clean("incomplete: "+status.Problem))
	}
	return warnings
}

// JSON prints an indented document.
func JSON(out io.Writer, document any) error { return encode(out, document, "  ") }

// JSONLine prints a document on one line.
func JSONLine(out io.Writer, document any) error { return encode(out, document, "") }

// encode also escapes the control characters that JSON allows and a terminal obeys.
func encode(out io.Writer, document any, indent string) error {
	var plain, safe strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	for _, r := range plain.String() {
		if r < 0x7f || !unicode.In(r, unicode.Cc, unicode.Cf) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(out, safe.String())
	return err
}

// YAML prints a document whose texts are already clean.
func YAML(out io.Writer, document any) error {
	text, err := yaml.Marshal(document)
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}
