package plan

import (
	"context"
	"fmt"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/model"
)

var annotate = definition{
	Spec: action.Spec{
		Name: model.Annotate, Kinds: podsOnly, Rights: rights(PatchPods),
		Risk: action.Reversible, Takers: action.PeopleAndPolicies, Asks: action.Note,
		Summary: "Leave a note, or the diagnosis, on stuck pods",
		Key:     "a", Hinted: true, Help: "leave a note on the pod", Phrase: "annotate it",
		Writes: "Your note, or the diagnosis, to `unstick/note`, with who and when",
		Caveat: "It replaces the earlier note, which stays in the journal",
	},
	ending: leavesPod, needs: always(PatchPods), refusal: neverRefused, guards: noGuards,
	steps: func(d *draft) []Step {
		note := d.note()
		return []Step{annotationStep(fmt.Sprintf("set %s to %q", model.AnnotationNote, note.Text), object{model.AnnotationNote: note.String()})}
	},
	predict: func(d *draft) []Consequence {
		if d.Pod.Note().Text != "" {
			return []Consequence{predict(Noted, "the note replaces the present one, which stays in the journal")}
		}
		return []Consequence{predict(Noted, "only the annotation changes")}
	},
	verify: func(ctx context.Context, d *draft, observer action.Observer) (State, string) {
		return d.verifyAnnotation(ctx, observer, model.AnnotationNote, "annotated")
	},
}

const maxNoteBytes = 2000

func (d *draft) note() model.Note {
	text := d.Request.Note
	if text == "" {
		text = "stuck: " + d.diagnosis()
	}
	return model.Note{Text: model.Bound(model.Clean(text), maxNoteBytes), Who: d.Request.Who, When: d.Now}
}

func annotationStep(summary string, values object) Step {
	return Step{Write: WritePod, Summary: summary, Patch: object{"metadata": object{"annotations": values}}}
}

// verifyAnnotation allows for an admission webhook that drops or rewrites it.
func (d *draft) verifyAnnotation(ctx context.Context, observer action.Observer, key, done string) (State, string) {
	pod, err := observer.Pod(ctx, func(*model.Pod) bool { return true })
	metadata, _ := d.Steps[0].Patch["metadata"].(object)
	written, _ := metadata["annotations"].(object)
	switch {
	case err != nil:
		return unseen(err)
	case pod != nil && pod.Annotations[key] != written[key]:
		return Failed, "the write was accepted, but " + key + " does not have the value"
	}
	return Done, done
}
