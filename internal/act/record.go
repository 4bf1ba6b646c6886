package act

import (
	"context"
	"strings"

	"github.com/unstick-k8s/unstick/model"
)

// maxEventBytes keeps a message within the 1 kB that an Event's note may have.
const maxEventBytes = 900

// record leaves the action's traces in the cluster. It returns a remark for the outcome on any that it could not.
func (r *run) record(ctx context.Context) string {
	p := r.current
	ctx = context.WithoutCancel(ctx)
	var err error
	switch reason := eventReason(p.Request.Action); {
	case r.userTold:
		return r.untold
	case p.Target.IsPod():
		err = r.Writer.Record(ctx, p.Pod, reason, p.Why(), specOf(p.Request.Action).Destructive())
	default:
		err = r.objects().RecordOn(ctx, p.Target, reason, p.Why())
	}
	if err != nil {
		return "; no Event was recorded: " + err.Error()
	}
	return ""
}

// eventReason is as in UnstickFailJob.
func eventReason(action model.Action) string {
	reason := "Unstick"
	for word := range strings.SplitSeq(string(action), "-") {
		reason += strings.ToUpper(word[:1]) + word[1:]
	}
	return reason
}
