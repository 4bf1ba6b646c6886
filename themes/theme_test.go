package themes

import (
	"image/color"
	"math"
	"testing"

	"charm.land/lipgloss/v2"
)

func builtin(t *testing.T, name string) Theme {
	t.Helper()
	theme, found := Builtin(name)
	if !found || theme.Name != name {
		t.Fatalf("Builtin(%q) = %q, %t", name, theme.Name, found)
	}
	return theme
}

func isSet(colour color.Color) bool { return colour != lipgloss.NoColor{} }

func TestOnlySelectedHasABackground(t *testing.T) {
	for _, name := range Names() {
		theme := builtin(t, name)
		for role, style := range theme.roles() {
			if fills := isSet(style.GetBackground()) || style.GetReverse(); fills != (role == "selected") {
				t.Errorf("%s: %s fills its background: %t", name, role, fills)
			}
			wantInk := name != "mono" && role != "text" && role != "selected"
			if isSet(style.GetForeground()) != wantInk {
				t.Errorf("%s: %s has the foreground %v", name, role, style.GetForeground())
			}
		}
	}
	if _, found := Builtin("sepia"); found {
		t.Error("found a theme that does not exist")
	}
}

func TestContrastRatio(t *testing.T) {
	if got := contrast(lipgloss.Color("#767676"), color.White); math.Abs(got-4.54) > 0.01 {
		t.Errorf("grey on white = %.2f, want 4.54", got)
	}
}

func TestBuiltinsAreLegible(t *testing.T) {
	dark := []string{"#000000", "#1e1e1e", "#282c34", "#002b36", "#300a24"}
	light := []string{"#ffffff", "#fdf6e3", "#eeeeee"}
	tests := []struct {
		name, terminalText string
		backgrounds        []string
		least              float64
	}{
		{"dark", "#cccccc", dark, 4.5},
		{"colorblind", "#cccccc", dark, 4.5},
		{"high-contrast", "#ffffff", dark, 7},
		{"light", "#333333", light, 4.5},
	}
	for _, test := range tests {
		theme := builtin(t, test.name)
		theme.setColour("text", lipgloss.Color(test.terminalText))
		cursor := theme.Selected.GetBackground()
		check := func(what string, ink, background color.Color, least float64) {
			if ratio := contrast(ink, background); ratio < least {
				t.Errorf("%s: %s on %v has contrast %.2f, want %.2f", test.name, what, background, ratio, least)
			}
		}
		for _, hex := range test.backgrounds {
			background := lipgloss.Color(hex)
			for role, style := range theme.roles() {
				switch role {
				case "selected":
					check(role, cursor, background, 1.1)
				case "border":
					check(role, style.GetForeground(), background, 3)
				default:
					check(role, style.GetForeground(), background, test.least)
					check(role, style.GetForeground(), cursor, test.least)
				}
			}
		}
	}
}

// Without working red or green cones, what is left is lightness and blue against yellow.
func TestColorblindTonesNeedNoRedGreenVision(t *testing.T) {
	theme := builtin(t, "colorblind")
	blueness := func(colour color.Color) float64 {
		r, g, b, _ := colour.RGBA()
		return linear(b) - (linear(r)+linear(g))/2
	}
	for _, pair := range [][2]string{{"good", "caution"}, {"good", "danger"}, {"caution", "danger"}} {
		a, b := theme.roles()[pair[0]].GetForeground(), theme.roles()[pair[1]].GetForeground()
		if contrast(a, b) < 2 && math.Abs(blueness(a)-blueness(b)) < 1 {
			t.Errorf("%s and %s are too alike", pair[0], pair[1])
		}
	}
}
