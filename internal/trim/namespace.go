package trim

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NamespaceLabels is never nil. It has the label that the API server gives every namespace, which a manifest lacks.
func NamespaceLabels(namespace metav1.Object) map[string]string {
	labels := map[string]string{corev1.LabelMetadataName: namespace.GetName()}
	maps.Copy(labels, namespace.GetLabels())
	return labels
}
