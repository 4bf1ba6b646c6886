package incident

import (
	"maps"
	"reflect"
	"slices"
)

// Equal compares entry by entry. One DeepEqual of the whole would remember every pointer, at a kilobyte for each pod.
func (r *Report) Equal(other *Report) bool {
	if r == nil || other == nil {
		return r == other
	}
	return r.Pending == other.Pending && slices.Equal(r.Warnings, other.Warnings) &&
		slices.EqualFunc(r.Incidents, other.Incidents, deepEqual) && maps.EqualFunc(r.Details, other.Details, deepEqual) &&
		maps.EqualFunc(r.ByPod, other.ByPod, sameMembership) && maps.EqualFunc(r.ByWorkload, other.ByWorkload, sameMembership)
}

func deepEqual[T any](a, b *T) bool { return reflect.DeepEqual(a, b) }

// sameMembership goes by the incident's rank, since the incidents themselves have been compared.
func sameMembership(a, b *Membership) bool {
	return a.Incident.Rank == b.Incident.Rank && a.Via == b.Via && deepEqual(a.Own, b.Own)
}
