package pages

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/ui/internal/pager"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// Manifest opens a pod's YAML.
func Manifest(source Source, entry *view.Entry) tea.Msg {
	p := newPage("YAML", entry)
	p.reload = func(screen.Env) tea.Msg {
		return p.load(func(ctx context.Context) (pager.Content, error) {
			text, err := source.Manifest(ctx, entry.Target().Ref())
			return pager.Text(text), err
		})
	}
	return screen.Open(p)
}
