package flow

import "github.com/unstick-k8s/unstick/model"

// actionInfo is how an action is offered. Those without a key are only in the menu.
type actionInfo struct {
	action    model.Action
	key, help string
}

var actionTable = []actionInfo{
	{model.Annotate, "a", "leave a note on the pod"},
	{model.Snooze, "z", "dim it, and hold policies off for a while"},
	{model.Fail, "F", "end it as Failed, so that its owner can react"},
	{model.FailJob, "", "end the whole Job, with its other pods"},
	{model.Evict, "E", "remove it if its disruption budget allows"},
	{model.Delete, "ctrl+d", "remove it gracefully, whatever its budget"},
	{model.ForceDelete, "X", "drop its record without waiting for its node"},
	{model.RemoveFinalizer, "", "let its deletion finish without a clean-up"},
	{model.StopServer, "", "have JupyterHub stop its server"},
}
