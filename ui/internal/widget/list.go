package widget

import "github.com/unstick-k8s/unstick/ui/internal/canvas"

// List is a cursor in a short list.
type List struct{ Cursor, Count int }

// Move goes down that many rows, or up if negative.
func (l *List) Move(rows int) { l.Cursor = max(min(l.Cursor+rows, l.Count-1), 0) }

// Top goes to the first row.
func (l *List) Top() { l.Cursor = 0 }

// Bottom goes to the last row.
func (l *List) Bottom() { l.Move(l.Count) }

// Draw returns the rows around the cursor.
func (l *List) Draw(width, height int, row func(i int) canvas.Line) []canvas.Line {
	var lines []canvas.Line
	first := max(min(l.Cursor-height/2, l.Count-height), 0)
	for i := first; i < min(first+height, l.Count); i++ {
		if i == l.Cursor {
			lines = append(lines, canvas.Join(canvas.Key.Text("› "), row(i)).Fit(width).Select())
		} else {
			lines = append(lines, canvas.Join(canvas.Space(2), row(i)))
		}
	}
	return lines
}
