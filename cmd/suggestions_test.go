package cmd

import (
	"regexp"
	"strings"
	"testing"
)

var suggestedCommand = regexp.MustCompile(`(?m)^ *RUN +(\S+) (.*)$`)

func TestTheDemoSuggestsOnlyCommandsThatWorkOnIt(t *testing.T) {
	suggested := 0
	for _, item := range listed(t, "", "list", "--demo").Items {
		for _, found := range suggestedCommand.FindAllStringSubmatch(unstick("", "explain", "--demo", item.Namespace+"/"+item.Name).stdout, -1) {
			suggested++
			if found[1] != "unstick" {
				t.Errorf("%s needs a cluster", found[0])
			} else if got := unstick("", append(strings.Fields(found[2]), "--dry-run", "--allow", "BarePod")...); got.code != 0 {
				t.Errorf("%s: %s", found[0], got)
			}
		}
	}
	if suggested == 0 {
		t.Error("the demo suggests nothing")
	}
}
