package recording

import (
	"maps"
	"reflect"
	"slices"

	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model/backtest"
)

// addWorkloads follows the workloads whose pods are refused.
func (r *recorder) addWorkloads(frame *backtest.Frame, rows []*workload.Uncreated) {
	before := r.workloads
	r.workloads = make(map[workload.ID]*workload.Uncreated, len(rows))
	for _, row := range rows {
		if r.workloads[row.ID] = row; !reflect.DeepEqual(row, before[row.ID]) {
			frame.Workloads = append(frame.Workloads, row)
		}
		delete(before, row.ID)
	}
	frame.WorkloadsLeft = slices.SortedFunc(maps.Keys(before), workload.ID.Compare)
}
