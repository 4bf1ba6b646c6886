package policyimport

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/yamlfile"
)

// armadaLabel is on every pod that Armada's executor manages.
const armadaLabel = "armada_job_id"

var armadaDeadlines = []struct {
	key, name string
	reason    model.Reason
	action    model.Action
	meaning   string
}{
	{"deadlineForInitContainers", "init-containers", model.Init, model.Fail, "counts for each init container, not from the first"},
	{"deadlineForNodeAssignment", "node-assignment", model.Unschedulable, model.Delete, "is held while the pod is gated or its node is being added"},
	{"deadlineForUpdates", "no-updates", model.Stalled, model.Delete, "covers any pod that does not start and has no error to show"},
}

// armadaNeighbours are the settings about stuck pods that stand beside the checks.
var armadaNeighbours = []string{"stuckTerminatingPodExpiry", "podKillTimeout", "failedPodExpiry", "failedPodChecks", "stateChecks"}

func (c *conversion) armada(document yamlfile.Value) {
	checks, parent := findArmadaChecks(document)
	if !checks.Present() {
		return
	}
	c.tool = "Armada's pending pod checks"
	c.differs(checks, "scope: the rules take stuck pods that have the label %s and were never Ready, and lift the BarePod guard; "+
		"pods in phase Unknown are left out", armadaLabel)
	c.differs(checks, "clock: a grace period runs from when the trouble began, not from the pod's last status change")
	c.differs(checks, "order: the first rule that matches decides, not the most severe of those that are due")
	for _, key := range armadaNeighbours {
		if setting := get(parent, key); setting.Present() {
			c.lost(setting, "%s: only pendingPodChecks is converted", key)
		}
	}
	if !checks.IsMapping() {
		c.armadaChecks(checks, "event", "regexp")
		return
	}
	c.armadaChecks(get(checks, "events"), "event", "regexp")
	read := []string{"events", "containerStatuses"}
	for _, deadline := range armadaDeadlines {
		read = append(read, deadline.key)
		switch setting := get(checks, deadline.key); {
		case !setting.Present():
			c.lost(checks, "%s: not in this file, so Armada's own default is not carried over", deadline.key)
		case duration(setting) > 0 || deadline.reason != model.Init: // only this one is off at 0
			c.differs(setting, "%s: %s", deadline.key, deadline.meaning)
			c.addArmadaRule(setting, deadline.name, match{Reasons: []model.Reason{deadline.reason}}, duration(setting), deadline.action)
		}
	}
	c.armadaChecks(get(checks, "containerStatuses"), "status", "reasonRegexp")
	c.noteUnreadKeys(checks, nil, read...)
}

// findArmadaChecks looks in Helm values, the executor's config, and each part of that cut out by itself.
func findArmadaChecks(document yamlfile.Value) (checks, parent yamlfile.Value) {
	for _, parent := range []yamlfile.Value{get(document, "applicationConfig", "kubernetes"), get(document, "kubernetes"), document} {
		if checks := get(parent, "pendingPodChecks"); checks.Present() {
			return checks, parent
		}
	}
	isChecks := func(value yamlfile.Value) bool {
		return get(value, "regexp").Present() || get(value, "containerStatuses").Present() || get(value, "events").Present()
	}
	if slices.ContainsFunc(document.List(), isChecks) && !get(document, "regexp").Present() {
		return document, yamlfile.Value{}
	}
	return yamlfile.Value{}, yamlfile.Value{}
}

// armadaChecks converts the event checks or the container status checks, whose pattern is under patternKey.
func (c *conversion) armadaChecks(list yamlfile.Value, kind, patternKey string) {
	for i, check := range list.List() {
		c.noteUnreadKeys(check, nil, patternKey, "name", "inverse", "gracePeriod", "action", "type", "state")
		pattern := get(check, patternKey)
		expression, err := regexp.Compile(pattern.Peek())
		switch state := get(check, "state"); {
		case pattern.Text() == "":
			check.Errorf("%q is missing", patternKey)
		case err != nil:
			pattern.Errorf("%v", err)
		case state.Present() && !strings.EqualFold(state.Text(), "Waiting"):
			state.Errorf("Armada knows no state but Waiting")
		case get(check, "inverse").Bool():
			c.lost(check, "the inverse check of %q: a rule cannot match what a message does not say", expression)
		default:
			m := match{Reasons: starting}
			if kind == "event" {
				m.Reasons = append([]model.Reason{model.Unschedulable}, starting...)
			}
			if expression.String() != ".*" {
				m.Messages = []string{expression.String()}
			}
			c.differs(list, "%s: tried on waiting reasons, their messages and current events of either type alike", patternKey)
			name := cmp.Or(get(check, "name").Text(), fmt.Sprintf("%s-%d", kind, i))
			c.addArmadaRule(check, name, m, duration(get(check, "gracePeriod")), armadaAction(get(check, "action")))
		}
	}
}

func (c *conversion) addArmadaRule(at yamlfile.Value, name string, m match, after time.Duration, action model.Action) {
	if !slices.ContainsFunc(c.rules, func(earlier rule) bool { return earlier.Action == action }) {
		c.differs(at, "%s", map[model.Action]string{
			model.Fail:   "every Fail becomes fail: the pod is left Failed, not deleted, and no message goes to Armada",
			model.Delete: "every Retry becomes delete: the lease is not returned to Armada, so the job may not run again",
		}[action])
	}
	m.Selector, m.NeverReady = armadaLabel, true
	c.add(rule{Name: name, Match: m, After: model.Span(after), Action: action, Allow: []model.Guard{model.BarePod}})
}

// armadaAction is Fail for the older form, which has no action.
func armadaAction(value yamlfile.Value) model.Action {
	known := []string{"Fail", "Retry"}
	action, found := model.Lookup(cmp.Or(value.Text(), "Fail"), known)
	if !found {
		value.Errorf("%v", model.Unknown("action", value.Text(), known))
	}
	if action == "Retry" {
		return model.Delete
	}
	return model.Fail
}
