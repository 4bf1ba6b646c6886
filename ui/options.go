package ui

import (
	"context"
	"io"

	"github.com/unstick-k8s/unstick/themes"
)

// Options is what Run needs.
type Options struct {
	Source Source
	// Clusters, in the place of Source, opens two or more contexts by their names. They are opened side by
	// side once the dashboard is up, and one that fails is tried again.
	Clusters map[string]func(context.Context) (Source, error)
	// Open connects to a context, for the pickers; no namespaces means all of them.
	// It is nil when there is nothing to switch to. Run closes every Source, the first too.
	Open     func(ctx context.Context, kubeContext string, namespaces []string) (Source, error)
	Contexts []string

	// Theme is nil to choose dark or light by the terminal's background.
	Theme *themes.Theme
	ASCII bool
	// NoMouse leaves the mouse to the terminal. Bell rings when a workload goes down.
	NoMouse, Bell bool
	// Logins brings work that needs the terminal. The dashboard steps aside for each, and runs it;
	// with several clusters, once the user has said so.
	Logins <-chan func()

	In  io.Reader
	Out io.Writer
}
