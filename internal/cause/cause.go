// Package cause is the one table of causes: what each means, and what to tell someone about it.
// It imports nothing of unstick's, so that every layer can use it, the model included.
package cause

// Entry is one cause of one reason. Headline, Why and Next may hold a {placeholder},
// which model/describe fills from the finding.
type Entry struct {
	Name string
	// Meaning is its line in the manual. Other has none.
	Meaning string
	// Headline names it in a few words, for a group of pods.
	Headline string
	Why      string
	// Heals says whether it passes by itself.
	Heals string
	Next  string
	Run   Suggestion
	// OptIn keeps destructive rules away unless they name the cause. Set it on whatever is added,
	// or policies that are already in force would begin to destroy pods that they have never seen.
	OptIn bool
}

// What many causes say under Heals.
const (
	never       = "no: every retry meets the same fault"
	unsure      = "perhaps: Kubernetes keeps retrying"
	onceCreated = "yes, within minutes of its being there; no restart is needed"
	finished    = "no: it has failed for good, and only its record is left"
)

var byReason = map[string][]Entry{
	"ImagePull":     imagePullCauses,
	"Config":        configCauses,
	"Volume":        volumeCauses,
	"Sandbox":       sandboxCauses,
	"Unschedulable": unschedulableCauses,
	"StartError":    startErrorCauses,
	"CrashLoop":     crashLoopCauses,
	"NotReady":      notReadyCauses,
	"Init":          initCauses,
	"NodeLost":      nodeLostCauses,
	"Terminating":   terminatingCauses,
	"Rejected":      rejectedCauses,
	"Stalled":       stalledCauses,
}

// Of lists the causes of a model.Reason. The caller must not change them.
func Of[R ~string](reason R) []Entry { return byReason[string(reason)] }

// Find returns the entry of a reason's cause. For a pair that the table lacks, it gives general advice.
func Find[R, C ~string](reason R, name C) Entry {
	for _, entry := range Of(reason) {
		if entry.Name == string(name) {
			return entry
		}
	}
	return Entry{Name: string(name), Headline: string(name), Why: "{message}", Heals: unsure, Next: "read its events", Run: DescribePod}
}
