package plan

import (
	"context"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/model"
)

var stopServer = definition{
	Spec: action.Spec{
		Name: model.StopServer, Kinds: podsOnly, Rights: rights(), // the Hub's token stands in for them
		Risk: action.Destructive, Takers: action.PeopleAndPolicies, Asks: action.NoInput,
		Summary: "Ask JupyterHub to stop the spawn that a stuck pod belongs to",
		Help:    "have JupyterHub stop its server", Phrase: "stop its server",
		Writes: "A request to [JupyterHub](jupyterhub.md)",
		Caveat: "Only a spawn that is still pending is stopped",
	},
	ending: leavesPod, needs: always(Permission("")),
	// This stands in for a UID, which the Hub does not know: only a spawn that is still pending
	// and began before this pod can be the one that made it.
	refusal: func(d *draft) *Refusal {
		const timestampPrecision = time.Second
		user, _ := d.Pod.Notebook()
		switch server := d.Related.Server; {
		case user == "":
			return refuse("NoServer", "", "it is not a JupyterHub server's pod")
		case server == nil:
			return nil
		case !server.Spawning:
			return refuse("NoServer", "", "the Hub has no pending spawn for %s, so nobody is waiting", user)
		case server.Started.IsZero() || !server.Started.Before(d.Pod.Created.Add(timestampPrecision)):
			return refuse("Respawned", "", "the pending spawn of %s did not begin before this pod, so it is another", user)
		}
		return nil
	},
	guards: func(d *draft) []Objection { return []Objection{d.critical(), d.queued()} },
	steps: func(d *draft) []Step {
		user, server := d.Pod.Notebook()
		return []Step{{Write: WriteHub, Pinned: true, Summary: "ask JupyterHub to stop the server of " + strings.TrimSuffix(user+"/"+server, "/")}}
	},
	predict: func(*draft) []Consequence {
		return []Consequence{predict(WaitEnds, "the Hub cancels the spawn, which ends its user's wait, and its spawner removes the pod")}
	},
	verify: func(ctx context.Context, d *draft, observer action.Observer) (State, string) {
		stopping := false
		ended := observer.Until(ctx, func() bool {
			server, err := observer.Server(ctx)
			if err == nil {
				stopping = server.Stopping
			}
			return err == nil && !stopping && (!server.Spawning || !server.Started.Equal(d.Related.Server.Started))
		})
		if user, _ := d.Pod.Notebook(); ended {
			return Done, "the Hub has ended the spawn of " + user
		}
		if stopping {
			return Pending, "the Hub waits for the pod to go, and refuses a new spawn until then; on a lost node, that takes a force delete"
		}
		return Pending, "the Hub was asked, but still shows the spawn as pending"
	},
}
