package ui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/google/go-cmp/cmp"
)

var rewriteScreens = flag.Bool("screens", false, "rewrite the golden screens in testdata")

// In a golden screen, an escape code is written as ‹38;2;…›.
var styleCode = regexp.MustCompile(`\x1b\[([0-9;]*)m`)

func TestGoldenScreens(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {120, 35}, {200, 50}} {
		for _, look := range []string{"text", "ascii", "colour", "no-colour"} {
			name := fmt.Sprintf("%dx%d-%s.txt", size[0], size[1], look)
			t.Run(name, func(t *testing.T) {
				d := start(t, badNight(), func(options *Options) { options.ASCII = look == "ascii" })
				d.resize(size[0], size[1])
				if look == "no-colour" {
					d.send(tea.ColorProfileMsg{Profile: colorprofile.Ascii})
				}
				got := d.screen()
				if strings.HasSuffix(look, "colour") {
					got = styleCode.ReplaceAllString(d.app.View().Content, "‹$1›")
				}
				compareWithGolden(t, filepath.Join("testdata", name), regexp.MustCompile(`(?m) +$`).ReplaceAllString(got, "")+"\n")
			})
		}
	}
}

func compareWithGolden(t *testing.T, file, got string) {
	t.Helper()
	if *rewriteScreens {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("if this is meant, run go test ./ui -run Golden -screens (-want +got):\n%s", diff)
	}
}
