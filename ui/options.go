package ui

import (
	"context"
	"io"

	"github.com/unstick-k8s/unstick/themes"
)

// Options is what Run needs.
type Options struct {
	Source Source
	// Open connects to a context, for the pickers; no namespaces means all of them.
	// It is nil when there is nothing to switch to. Run closes every Source, the first too.
	Open     func(ctx context.Context, kubeContext string, namespaces []string) (Source, error)
	Contexts []string

	// Theme is nil to choose dark or light by the terminal's background.
	Theme *themes.Theme
	ASCII bool
	// NoMouse leaves the mouse to the terminal. Bell rings when a workload goes down.
	NoMouse, Bell bool
	// Logins brings work that needs the terminal. The dashboard steps aside for each, and runs it.
	Logins <-chan func()

	In  io.Reader
	Out io.Writer
}
