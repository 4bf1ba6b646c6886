package board

import (
	"reflect"
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model"
)

// Workloads is where the store keeps controllers and their events. It is for unstick's own feeds.
func (s *Store) Workloads() *workload.Tracker { return s.workloads }

// SetJob keeps what decides how a Job takes a pod's failure, by its UID; nil forgets it.
func (s *Store) SetJob(uid string, job *model.Job) {
	if delete(s.surroundings.jobs, uid); job != nil && !job.Finished {
		s.surroundings.jobs[uid] = job
	}
}

// updateStates works out how the workload of each tracked pod is doing, and marks the pods
// whose place on the board, or whose verdict, depends on something that has changed.
func (s *Store) updateStates(now time.Time) {
	podWasReady := make(map[workloadID]bool, len(s.states))
	for _, entry := range s.tracked {
		if pod := entry.pod; entry.workload.Value().Kind != target.KindPod {
			podWasReady[entry.workload] = podWasReady[entry.workload] || (!pod.NeverReady() && !pod.Deleting() && !pod.Finished())
		}
	}
	previous := s.states
	s.states = make(map[workloadID]*workload.State, len(podWasReady))
	for id, wasReady := range podWasReady {
		state := s.stateOf(id, wasReady, now)
		if s.states[id] = previous[id]; previous[id] == nil || *previous[id] != state {
			s.states[id], s.changed = &state, true
		}
	}
	for uid, entry := range s.tracked {
		state := s.states[entry.workload]
		jobChanged := entry.item != nil && entry.item.Related.Job != s.surroundings.jobs[entry.pod.Owner.UID]
		templateChanged := entry.item != nil && entry.item.Related.TemplateChanged != s.outdated(entry)
		if jobChanged || templateChanged || (state != nil && state.Down != entry.wasDown) {
			s.dirty[uid] = entry
		}
	}
}

func (s *Store) outdated(entry *trackedPod) bool {
	return entry.pod.Owner.Kind == target.KindStatefulSet && s.workloads.Outdates(entry.workload.Value(), entry.pod.Labels["controller-revision-hash"])
}

// stateOf goes by the controller's counts, and by the pods in view where the controller cannot be seen.
func (s *Store) stateOf(id workloadID, podWasReady bool, now time.Time) workload.State {
	if state, seen := s.workloads.State(id.Value(), podWasReady, now.Add(-s.judge.Patience)); seen {
		state.Down = state.Down && s.readyReplicas[id] == 0 // the controller counts a pod a moment after it is Ready
		return state
	}
	state := workload.State{ID: id.Value(), Ready: s.readyReplicas[id]}
	state.Down = podWasReady && state.Replicated() && s.noReadyPod(id)
	return state
}

func (s *Store) noReadyPod(id workloadID) bool {
	return s.readyReplicas[id] == 0 && !s.surroundings.mayHaveUnselectedReplica(id)
}

func (s *Store) outage(entry *trackedPod) bool {
	// A leftover says nothing: its workload may have been scaled to zero.
	leftover := (entry.item.Reason == model.Rejected && entry.pod.Finished()) || entry.item.Reason == model.Terminating
	switch state := s.states[entry.workload]; {
	case state == nil || !state.Replicated():
		return false
	case state.Counted:
		return state.NoneReady() && (!leftover || state.Down)
	}
	return !leftover && s.noReadyPod(entry.workload)
}

// updateWorkloadRows finds the workloads that are in trouble whether or not they have pods.
func (s *Store) updateWorkloadRows(now time.Time) {
	startsAfter := now.Add(-s.judge.Patience)
	uncreated := slices.DeleteFunc(s.workloads.Uncreated(startsAfter), func(row *workload.Uncreated) bool {
		return !s.filter.admitsUncreated(row) || !s.workloads.Selects(row.Labels)
	})
	var down []workload.State
	for _, controller := range s.workloads.Unsettled() {
		// Under a filter, only the rows that it admits count.
		if controller.Parent.Kind != "" || s.filter.String() != "" || !s.workloads.Selects(controller.Labels) {
			continue
		}
		if state, _ := s.workloads.State(controller.ID, false, startsAfter); state.Down {
			down = append(down, state)
		}
	}
	slices.SortFunc(down, func(a, b workload.State) int { return a.Compare(b.ID) })
	if !reflect.DeepEqual(uncreated, s.uncreated) || !slices.Equal(down, s.down) {
		s.uncreated, s.down, s.changed = uncreated, down, true
	}
}

// downOn lists the workloads with no ready replica: those that were serving, and those that have a row.
func (s *Store) downOn(board *Board) []workload.State {
	// Of two states of one workload the first is kept, and so the one that its rows show.
	states := make([]*workload.State, 0, len(board.Items))
	for _, item := range board.Items {
		if item.Outage {
			states = append(states, item.Related.Workload)
		}
	}
	for _, row := range board.Uncreated {
		if row.NoneReady() {
			states = append(states, &row.State)
		}
	}
	for i := range s.down {
		states = append(states, &s.down[i])
	}
	slices.SortStableFunc(states, func(a, b *workload.State) int { return a.Compare(b.ID) })
	states = slices.CompactFunc(states, func(a, b *workload.State) bool { return a.ID == b.ID })
	down := slices.Grow([]workload.State(nil), len(states))
	for _, state := range states {
		down = append(down, *state)
	}
	return down
}
