package policyimport

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/yamlfile"
)

const wider = "no rule can say this, so the result is wider"

// deschedulerLosses explains the known settings that have no counterpart.
var deschedulerLosses = map[string]string{
	"nodeSelector": wider, "namespaceLabelSelector": wider, "priorityThreshold": wider, "nodeFit": wider,
	"minReplicas": wider, "ignorePvcPods": wider, "ignorePodsWithoutPDB": wider, "extraEnabled": wider,
	"config": wider, "exitCodes": wider, "reason": wider,
	"noEvictionPolicy":                 "the descheduler's annotations are not read; a pod opts out with unstick/ignore",
	"includingEphemeralContainers":     "an ephemeral container never makes a pod stuck",
	"maxNoOfPodsToEvictPerNode":        "there is no limit by node",
	"maxNoOfPodsToEvictPerNamespace":   "namespaces share limits.perMinute fairly instead",
	"gracePeriodSeconds":               "a pod gets its own grace period",
	"evictionFailureEventNotification": "failures go to the enforcer's log and metrics",
	"metricsProviders":                 "no rule depends on usage",
	"metricsCollector":                 "no rule depends on usage",
}

// descheduler converts a DeschedulerPolicy, and reports whether the document is one.
func (c *conversion) descheduler(document yamlfile.Value) bool {
	root := get(document, "deschedulerPolicy") // the Helm chart's values
	if !root.Present() {
		if root = document; !strings.EqualFold(get(root, "kind").Peek(), "DeschedulerPolicy") {
			return false
		}
	}
	c.tool = "a descheduler policy"
	if strategies := get(root, "strategies"); strategies.Present() {
		strategies.Errorf("this is the descheduler's v1alpha1 format; only v1alpha2, with profiles, is converted")
	}
	c.differs(root, "scope: only stuck pods are evicted, never a healthy or a completed one")
	c.differs(root, "order: the first rule that matches decides, even if a later one would be due sooner")
	if total := get(root, "maxNoOfPodsToEvictTotal"); total.Present() {
		if c.perMinute = total.Int(0, math.MaxInt); c.perMinute > 0 {
			c.differs(total, "%s: becomes a limit for each minute, not for each cycle", total.Key())
		} else {
			c.lost(total, "%s: 0 stops every eviction; leave the rules unenforced instead", total.Key())
		}
	}
	c.noteUnreadKeys(root, deschedulerLosses, "apiVersion", "kind", "profiles", "maxNoOfPodsToEvictTotal")
	for _, profile := range get(root, "profiles").List() {
		c.profile(profile)
	}
	return true
}

func (c *conversion) profile(profile yamlfile.Value) {
	c.noteUnreadKeys(profile, nil, "name", "pluginConfig", "plugins")
	configs := get(profile, "pluginConfig").List()
	argsOf := func(plugin yamlfile.Value, name string) yamlfile.Value {
		if i := slices.IndexFunc(configs, func(config yamlfile.Value) bool { return get(config, "name").Text() == name }); i >= 0 {
			return get(configs[i], "args")
		}
		return get(plugin, "args")
	}
	shared := c.evictor(argsOf(profile, "DefaultEvictor"))
	enabled := []string{"DefaultEvictor"}
	for _, point := range entries(get(profile, "plugins")) {
		c.noteUnreadKeys(point, map[string]string{"disabled": "only the enabled plugins are read"}, "enabled")
		for _, plugin := range get(point, "enabled").List() {
			enabled = append(enabled, plugin.Text())
			switch name := plugin.Text(); name {
			case "DefaultEvictor":
			case "PodLifeTime":
				c.podLifeTime(argsOf(plugin, name), shared)
			case "RemoveFailedPods":
				c.failedPods(argsOf(plugin, name), shared)
			case "RemovePodsHavingTooManyRestarts":
				c.tooManyRestarts(argsOf(plugin, name), shared)
			default:
				c.lost(plugin, "%s: this plugin is not about stuck pods", name)
			}
		}
	}
	for _, config := range configs {
		c.noteUnreadKeys(config, nil, "name", "args")
		if name := get(config, "name").Text(); !slices.Contains(enabled, name) {
			c.lost(config, "%s: configured, but not enabled under plugins", name)
		}
	}
}

func (c *conversion) podLifeTime(args yamlfile.Value, shared evictor) {
	lifetime, states, conditions := get(args, "maxPodLifeTimeSeconds"), get(args, "states"), get(args, "conditions")
	if !lifetime.Present() && !states.Present() && !conditions.Present() {
		c.lost(args, "PodLifeTime: it has no lifetime, state or condition to go by")
		return
	}
	c.noteUnreadKeys(args, deschedulerLosses, slices.Concat(pluginKeys, []string{"maxPodLifeTimeSeconds", "states", "conditions", "ownerKinds"})...)
	c.clockDiffers(lifetime)
	base := c.scope(args, shared, texts(get(args, "ownerKinds", "include")), get(args, "ownerKinds", "exclude"))
	for _, m := range c.stateMatches(states) {
		if !conditions.Present() {
			c.addEviction("pod-lifetime", base, m, seconds(lifetime))
		}
		for _, item := range conditions.List() {
			c.noteUnreadKeys(item, deschedulerLosses, "type", "status", "minTimeSinceLastTransitionSeconds")
			m.Condition = &condition{Type: get(item, "type").Text(), Status: get(item, "status").Text()}
			if m.Condition.Type == "" || m.Condition.Status == "" {
				c.lost(item, "a condition without both a type and a status")
				continue
			}
			c.addEviction("pod-lifetime", base, m, max(seconds(lifetime), seconds(get(item, "minTimeSinceLastTransitionSeconds"))))
		}
	}
}

func (c *conversion) failedPods(args yamlfile.Value, shared evictor) {
	c.noteUnreadKeys(args, deschedulerLosses, slices.Concat(pluginKeys, []string{"minPodLifetimeSeconds", "reasons", "excludeOwnerKinds"})...)
	c.differs(args, "RemoveFailedPods: takes only pods that a kubelet rejected or evicted, by the pod's own reason; one that ran and failed is not stuck")
	after := time.Hour // the descheduler's default
	if lifetime := get(args, "minPodLifetimeSeconds"); lifetime.Present() {
		after = seconds(lifetime)
		c.clockDiffers(lifetime)
	}
	if shared.failedBarePods {
		shared.owners, shared.allow = slices.Concat(shared.owners, []string{"None"}), slices.Concat(shared.allow, []model.Guard{model.BarePod})
	}
	base := c.scope(args, shared, nil, get(args, "excludeOwnerKinds"))
	c.addEviction("failed-pods", base, match{Reasons: []model.Reason{model.Rejected}, Messages: exactly(texts(get(args, "reasons")))}, after)
}

func (c *conversion) tooManyRestarts(args yamlfile.Value, shared evictor) {
	threshold := get(args, "podRestartThreshold")
	if !threshold.Present() {
		c.lost(args, "RemovePodsHavingTooManyRestarts: it has no podRestartThreshold")
		return
	}
	c.noteUnreadKeys(args, deschedulerLosses, slices.Concat(pluginKeys, []string{"podRestartThreshold", "states"})...)
	c.differs(threshold, "podRestartThreshold: counts one container's restarts in its present loop, not all in the pod's life; consider a lower number")
	if states := get(args, "states"); states.Present() {
		c.differs(states, "states: the rule takes a crash loop at any moment in which the pod is not Ready")
	}
	base := c.scope(args, shared, nil, yamlfile.Value{})
	c.addEviction("too-many-restarts", base, match{Reasons: []model.Reason{model.CrashLoop}, MinRestarts: threshold.Int(1, math.MaxInt)}, 0)
}

func (c *conversion) clockDiffers(setting yamlfile.Value) {
	if setting.Present() {
		c.differs(setting, "%s: counts from when the trouble began, not from the pod's creation", setting.Key())
	}
}
