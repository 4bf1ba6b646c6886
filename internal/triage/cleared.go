package triage

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/unstick-k8s/unstick/internal/evidence"
	"github.com/unstick-k8s/unstick/internal/workload"
)

// cleared says how the obstacle of the workload's last refusal has gone, and is empty unless it is seen to have.
// A controller can take a quarter of an hour to try again.
func cleared(row *workload.Uncreated, reader *evidence.Reader) string {
	switch denial := workload.Parse(row.Message); {
	case denial.Name == "":
	case denial.Cause == workload.ServiceAccount:
		if wanted := cmp.Or(row.ServiceAccount, "default"); row.Labels != nil && wanted != denial.Name {
			return "its template now names ServiceAccount " + wanted
		}
		if account, _ := evidence.Get[corev1.ServiceAccount](reader, row.Namespace, denial.Name); account != nil {
			return "ServiceAccount " + denial.Name + " exists now"
		}
	case denial.Cause == workload.Quota:
		if quota, known := evidence.Get[corev1.ResourceQuota](reader, row.Namespace, denial.Name); known && quota == nil {
			return "quota " + denial.Name + " is gone"
		} else if known && hasRoom(quota, denial.Exceeded) {
			return "quota " + denial.Name + " has room now"
		}
	case denial.Cause == workload.Webhook:
		if policies, known := failurePolicies(denial.Name, reader); known && len(policies) == 0 {
			return "webhook " + denial.Name + " is gone"
		} else if known && denial.Unreachable && !slices.Contains(policies, admissionv1.Fail) {
			return "webhook " + denial.Name + " is now ignored when it fails"
		}
	case denial.Cause == workload.PodSecurity:
		refusedAt, _, _ := strings.Cut(denial.Name, ":")
		levels := []string{"privileged", "baseline", "restricted"}
		// Without the label, the cluster's default applies, which cannot be read.
		if namespace, _ := evidence.Get[corev1.Namespace](reader, "", row.Namespace); namespace != nil {
			if level := namespace.Labels["pod-security.kubernetes.io/enforce"]; level != "" && slices.Index(levels, level) < slices.Index(levels, refusedAt) {
				return "the namespace now enforces only " + level
			}
		}
	}
	return ""
}

// failurePolicies has one for each webhook of that name.
func failurePolicies(name string, reader *evidence.Reader) (policies []admissionv1.FailurePolicyType, known bool) {
	validating, validatingKnown := evidence.List[admissionv1.ValidatingWebhookConfiguration](reader, "")
	mutating, mutatingKnown := evidence.List[admissionv1.MutatingWebhookConfiguration](reader, "")
	add := func(webhook string, policy *admissionv1.FailurePolicyType) {
		if webhook == name {
			policies = append(policies, ptr.Deref(policy, admissionv1.Fail))
		}
	}
	for _, each := range validating {
		for _, hook := range each.Webhooks {
			add(hook.Name, hook.FailurePolicy)
		}
	}
	for _, each := range mutating {
		for _, hook := range each.Webhooks {
			add(hook.Name, hook.FailurePolicy)
		}
	}
	return policies, validatingKnown && mutatingKnown
}

func hasRoom(quota *corev1.ResourceQuota, exceeded []workload.Usage) bool {
	for _, usage := range exceeded {
		name := corev1.ResourceName(usage.Resource)
		needed, err := resource.ParseQuantity(usage.Requested)
		needed.Add(quota.Status.Used[name])
		if hard, limited := quota.Status.Hard[name]; err != nil || (limited && needed.Cmp(hard) > 0) {
			return false
		}
	}
	return len(exceeded) > 0 && len(quota.Status.Hard) > 0
}
