package redact

import (
	"reflect"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Copy returns a deep copy in which every exported string has been through Message, and the fields that are
// private by nature are empty. A field that is added later is therefore covered. The value must have no cycles.
func Copy[T any](value T) T {
	redactValue(reflect.ValueOf(&value).Elem())
	return value
}

// replace is Copy for the object behind a pointer.
func replace(pointer any) { redactValue(reflect.ValueOf(pointer).Elem()) }

// redactValue overwrites the value. It copies whatever the value refers to first, as others may share that.
func redactValue(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(Message(value.String()))
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() || (field.Kind() == reflect.Struct && value.Type().Field(i).Anonymous) {
				redactValue(field)
			}
		}
		if value.CanInterface() {
			dropPrivateFields(value.Addr().Interface())
		}
	case reflect.Pointer:
		if !value.IsNil() {
			value.Set(redactedCopy(value.Elem()).Addr())
		}
	case reflect.Interface:
		if !value.IsNil() {
			value.Set(redactedCopy(value.Elem()))
		}
	case reflect.Slice:
		if value.Len() > 0 {
			value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		}
		fallthrough
	case reflect.Array:
		for i := range value.Len() {
			redactValue(value.Index(i))
		}
	case reflect.Map:
		if !value.IsNil() {
			entries := reflect.MakeMapWithSize(value.Type(), value.Len())
			for key, entry := range value.Seq2() {
				entries.SetMapIndex(redactedCopy(key), redactedCopy(entry))
			}
			value.Set(entries)
		}
	}
}

func redactedCopy(original reflect.Value) reflect.Value {
	value := reflect.New(original.Type()).Elem()
	value.Set(original)
	redactValue(value)
	return value
}

// dropPrivateFields takes a pointer to each struct on the way, so a pod template is found in any kind of workload.
func dropPrivateFields(value any) {
	switch value := value.(type) {
	case *metav1.ObjectMeta:
		redactMeta(value)
	case *corev1.PodTemplateSpec:
		redactPodSpec(&value.Spec)
	case *corev1.PersistentVolumeSpec:
		value.MountOptions = nil
	case *corev1.CSIPersistentVolumeSource:
		value.VolumeAttributes = nil
	case *corev1.FlexPersistentVolumeSource:
		value.Options = nil
	case *storagev1.StorageClass:
		value.Parameters, value.MountOptions = nil, nil
	case *admissionv1.MatchCondition:
		value.Expression = ""
	case *admissionv1.WebhookClientConfig:
		if value.CABundle = nil; value.URL != nil {
			*value.URL = LogLine(*value.URL) // its path may be a token
		}
	}
	dropContainerOutput(value)
}
