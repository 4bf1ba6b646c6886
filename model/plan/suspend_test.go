package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/model/plan"
)

func TestSuspendCountsNoStuckJobsOnlyWhereItCouldLook(t *testing.T) {
	for want, unread := range map[string][]string{"2 unfinished, 0 stuck": nil, "whether any is stuck could not be read": {"pods: forbidden"}} {
		situation := plan.Situation{
			Target: target.Target{Kind: target.KindCronJob, Namespace: "batch", Name: "nightly"},
			Object: &action.Object{}, Survey: &action.Survey{CronJob: &action.CronJob{Active: 2}},
		}
		situation.Related.Unread = unread
		if said := fmt.Sprint(plan.Make(plan.Request{Action: action.Suspend}, situation).Consequences); !strings.Contains(said, want) {
			t.Errorf("got %s, want %q", said, want)
		}
	}
}
