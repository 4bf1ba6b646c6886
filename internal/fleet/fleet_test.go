package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unstick-k8s/unstick/internal/apitest"
	"github.com/unstick-k8s/unstick/internal/journal"
	"github.com/unstick-k8s/unstick/internal/session"
	"github.com/unstick-k8s/unstick/model/board"
)

func open(ctx context.Context, name string, server *apitest.Server) (*session.Session, error) {
	return session.Open(ctx, session.Options{Kubeconfig: server.Kubeconfig(), Context: name, Journal: &journal.Memory{}})
}

func cluster(t *testing.T) *apitest.Server {
	return apitest.New(t, apitest.Node("node-1", true), apitest.StuckPod("shop", "web"))
}

func TestASlowClusterIsGivenUpOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		servers := map[string]*apitest.Server{"slow": cluster(t), "well": cluster(t)}
		servers["slow"].Intercept(apitest.Match{Resource: "pods"}, func(apitest.Request) error {
			<-t.Context().Done()
			return nil
		})
		all := Fleet{Contexts: []string{"login", "slow", "well"}, Patience: 5 * time.Second, Open: func(ctx context.Context, name string) (*session.Session, error) {
			if name == "login" {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return open(ctx, name, servers[name])
		}}
		var got []string
		for _, result := range all.Gather(t.Context()) {
			if result.Session != nil {
				defer result.Session.Close()
			}
			got = append(got, fmt.Sprint(result.Board.Status.Source, " ", len(result.Board.Items), " ", result.Board.Status.Problem))
		}
		if want := []string{"login 0 still loading 5s after the other clusters", "slow 0 still loading 5s after the other clusters", "well 1 "}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestFollowTriesAClusterAgainWhileTheOthersGoOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := cluster(t)
		var failed atomic.Bool
		all := Fleet{Contexts: []string{"late", "well"}, Patience: time.Minute, Open: func(ctx context.Context, name string) (*session.Session, error) {
			if name == "late" && !failed.Swap(true) {
				return nil, errors.New("no route")
			}
			return open(ctx, name, server)
		}}
		var got []string
		enough := errors.New("enough")
		err := all.Follow(t.Context(), func(current *board.Board, _ time.Time) error {
			if got = append(got, current.Status.Source+" "+string(current.Status.State)); got[len(got)-1] == "late live" {
				return enough
			}
			return nil
		})
		if !errors.Is(err, enough) || !slices.Contains(got, "late disconnected") || !slices.Contains(got, "well live") {
			t.Errorf("got %q and %v", got, err)
		}
	})
}
