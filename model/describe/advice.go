package describe

import (
	"github.com/unstick-k8s/unstick/internal/cause"
	"github.com/unstick-k8s/unstick/model"
)

func adviceFor(finding *model.Finding) cause.Entry {
	return cause.Find(finding.Reason, finding.Cause).Narrow(finding.Variant)
}
