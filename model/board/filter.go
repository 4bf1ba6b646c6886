package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model"
)

// Filter narrows a board. An empty list means any.
type Filter struct {
	Reasons []model.Reason
	Causes  []model.Cause
	Nodes   []string
}

func anyOf[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// Admits reports whether the finding passes.
func (f Filter) Admits(finding *model.Finding) bool {
	return anyOf(f.Reasons, finding.Reason) && anyOf(f.Causes, finding.Cause) && anyOf(f.Nodes, finding.Pod.Node)
}

func (f Filter) admitsUncreated(row *workload.Uncreated) bool {
	return anyOf(f.Reasons, workload.NotCreated) && anyOf(f.Causes, model.Cause(row.Cause)) && len(f.Nodes) == 0
}

// String is empty for a filter that admits everything.
func (f Filter) String() string {
	return strings.TrimSpace(flag("reason", f.Reasons) + flag("cause", f.Causes) + flag("node", f.Nodes))
}

func flag[T ~string](name string, values []T) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf(" %s=%s", name, strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ","))
}
