package widget

import (
	"strings"

	"charm.land/bubbles/v2/progress"
	"github.com/charmbracelet/x/ansi"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
)

// ProgressBar draws the share that is done, in the theme's colours.
func ProgressBar(done, total, width int) canvas.Line {
	bar := progress.New(
		progress.WithWidth(width), progress.WithoutPercentage(),
		progress.WithFillCharacters(progress.DefaultFullCharFullBlock, progress.DefaultEmptyCharBlock),
	)
	cells := ansi.Strip(bar.ViewAs(float64(done) / float64(max(total, 1))))
	full := strings.TrimRight(cells, string(bar.Empty))
	return canvas.Join(canvas.Accent.Text(full), canvas.Border.Text(cells[len(full):]))
}
