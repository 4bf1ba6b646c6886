// Package demo holds a recording of the lab's zoo on a real cluster.
package demo

import (
	"bytes"
	_ "embed"
	"regexp"
	"time"

	"github.com/unstick-k8s/unstick/internal/dump"
	"github.com/unstick-k8s/unstick/internal/playground"
)

//go:embed recorded.json
var recorded []byte

// shownAt is the moment of the recording that becomes the present. It is the recording's own end,
// at which some of the built-in policy's countdowns are running and some have run out.
var shownAt = time.Date(2026, 12, 25, 10, 0, 31, 0, time.UTC)

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// Open returns the recording, shifted so that it has just been made.
func Open(now time.Time) (*playground.Playground, error) {
	const layout = `"2006-01-02T15:04:05`
	shift := now.Truncate(time.Second).Sub(shownAt)
	shifted := timestamp.ReplaceAllFunc(recorded, func(text []byte) []byte {
		moment, err := time.Parse(layout, string(text))
		if err != nil || moment.Year() <= 1970 {
			return text
		}
		return moment.Add(shift).AppendFormat(nil, layout)
	})
	dump, err := dump.Read([]string{"-"}, bytes.NewReader(shifted))
	return playground.New(dump), err
}
