// Package phrase has the turns of phrase that plans, descriptions and incidents share.
package phrase

import (
	"strings"

	"github.com/unstick-k8s/unstick/model"
)

// Few names the first of many, as in "a, b and 3 more".
func Few(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + model.Thousands(len(names)-most) + " more"
}
