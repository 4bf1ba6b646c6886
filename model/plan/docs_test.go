package plan

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// UPDATE=1 rewrites the table.
func TestTheManualListsEveryAction(t *testing.T) {
	const path, opening, closing = "../../docs/actions.md", "<!-- generated -->\n", "<!-- end -->\n"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows := "| Action | What it writes | Rights | Mind that |\n|---|---|---|---|\n"
	for _, spec := range Actions() {
		rights := strings.ReplaceAll("`"+strings.Join(spec.Rights, "`, `")+"`", "``", "None")
		rows += fmt.Sprintf("| `%s` | %s | %s | %s |\n", spec.Name, spec.Writes, rights, spec.Caveat)
	}
	before, rest, _ := strings.Cut(string(text), opening)
	_, after, _ := strings.Cut(rest, closing)
	want := before + opening + rows + closing + after
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if want != string(text) {
		t.Error("docs/actions.md is out of date; run make docs")
	}
}
