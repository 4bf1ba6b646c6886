package redact

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unstick-k8s/unstick/internal/incident"
)

// keptAnnotationPrefixes are unstick's own, JupyterHub's, and those of Kubernetes that diagnoses and root causes read.
var keptAnnotationPrefixes = []string{
	"unstick/", "hub.jupyter.org/", corev1.MirrorPodAnnotationKey, batchv1.JobIndexFailureCountAnnotation,
	"deployment.kubernetes.io/revision", changeCause, "pv.kubernetes.io/", "volume.kubernetes.io/selected-node",
	"volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-", "storageclass.kubernetes.io/", "storageclass.beta.kubernetes.io/",
}

const changeCause = "kubernetes.io/change-cause"

// Objects redacts the Kubernetes objects of one snapshot. An Event does not say what kind of probe it reports,
// so Objects remembers that of the pods, which must come first. The zero value is ready for use.
type Objects struct {
	networkProbes map[probeID]bool
	// settings has, by namespace and name, the values to remove from a pod's log.
	settings map[[2]string][]string
	// numbers has, for each private field of a workload's revisions, the number of each value.
	numbers map[string]map[[sha256.Size]byte]int
}

// Redact removes, in place, what must not be shared: env values, commands and arguments, probe
// headers, volume options, most annotations, and their echoes in the object's messages. It also drops
// managed fields and a node's list of images. Of a Secret or a ConfigMap, it leaves only the name.
func (o *Objects) Redact(object runtime.Object) {
	switch object := object.(type) {
	case *corev1.Pod:
		o.rememberProbes(object)
		o.rememberSettings(object)
		redactPodStatus(&object.Status, redactPodSpec(&object.Spec))
	case *corev1.Node:
		object.Status.Images = nil
	case *corev1.Secret:
		*object = corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name}}
	case *corev1.ConfigMap:
		*object = corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name}}
	case *appsv1.ControllerRevision:
		o.redactRevisionData(object)
	case *appsv1.ReplicaSet:
		// The pass below would take the placeholders out again.
		template := o.comparableTemplate(object, &object.Spec.Template)
		defer func() { object.Spec.Template = template }()
	case *corev1.Event:
		// This one message is spared the pass below, which cannot know the probe's kind.
		kept := message(object.Message, o.networkProbes[probeOf(object)])
		defer func() { object.Message = kept }()
	}
	replace(object)
}

// Manifest redacts a pod's JSON as a snapshot does.
func Manifest(whole []byte) ([]byte, error) {
	var pod corev1.Pod
	if err := json.Unmarshal(whole, &pod); err != nil {
		return nil, err
	}
	new(Objects).Redact(&pod)
	pod.APIVersion, pod.Kind = "v1", "Pod"
	return json.Marshal(&pod)
}

func redactMeta(meta metav1.Object) {
	meta.SetManagedFields(nil)
	annotations := meta.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return !slices.ContainsFunc(keptAnnotationPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	if cause, found := annotations[changeCause]; found {
		annotations[changeCause] = Log(incident.WithoutSettings(cause))
	}
	if len(annotations) == 0 {
		meta.SetAnnotations(nil)
	}
}

// removed collects the values taken from a pod's spec, to find them again in its messages.
type removed []string

func redactPodSpec(spec *corev1.PodSpec) removed {
	var values removed
	for i := range spec.InitContainers {
		values.takeFromContainer(&spec.InitContainers[i])
	}
	for i := range spec.Containers {
		values.takeFromContainer(&spec.Containers[i])
	}
	for i := range spec.EphemeralContainers {
		values.takeFromContainer((*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
	for _, volume := range spec.Volumes {
		if volume.CSI != nil {
			values = slices.AppendSeq(values, maps.Values(volume.CSI.VolumeAttributes))
			volume.CSI.VolumeAttributes = nil
		}
		if volume.FlexVolume != nil {
			values = slices.AppendSeq(values, maps.Values(volume.FlexVolume.Options))
			volume.FlexVolume.Options = nil
		}
	}
	return values
}

func (r *removed) takeFromContainer(container *corev1.Container) {
	*r = append(append(*r, container.Command...), container.Args...)
	container.Command, container.Args = nil, nil
	for i := range container.Env {
		*r = append(*r, container.Env[i].Value)
		container.Env[i].Value = ""
	}
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe, container.StartupProbe} {
		if probe != nil {
			r.takeFromHandler(probe.Exec, probe.HTTPGet)
		}
	}
	if container.Lifecycle == nil {
		return
	}
	for _, hook := range []*corev1.LifecycleHandler{container.Lifecycle.PostStart, container.Lifecycle.PreStop} {
		if hook != nil {
			r.takeFromHandler(hook.Exec, hook.HTTPGet)
		}
	}
}

func (r *removed) takeFromHandler(exec *corev1.ExecAction, get *corev1.HTTPGetAction) {
	if exec != nil {
		*r = append(*r, exec.Command...)
		exec.Command = nil
	}
	if get != nil {
		for _, header := range get.HTTPHeaders {
			*r = append(*r, header.Value)
		}
		path, query, _ := strings.Cut(get.Path, "?")
		*r = append(*r, query)
		get.Path, get.HTTPHeaders = path, nil
	}
}

// The kubelet builds these waiting messages from names alone. Diagnosis reads the names, and an
// env value or an argument often repeats one of them.
var reasonsWithNamesOnly = []string{
	"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError",
	"RegistryUnavailable", "SignatureValidationFailed", "CreateContainerConfigError", "CrashLoopBackOff",
}

func redactPodStatus(status *corev1.PodStatus, values removed) {
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses) {
		for _, state := range []corev1.ContainerState{container.State, container.LastTerminationState} {
			// Message goes first, as removing a value could break the wording that it looks for.
			if waiting := state.Waiting; waiting != nil && !slices.Contains(reasonsWithNamesOnly, waiting.Reason) {
				waiting.Message = Message(waiting.Message)
				redactValues(&waiting.Message, values)
			}
			if terminated := state.Terminated; terminated != nil {
				terminated.Message = Message(terminated.Message)
				redactValues(&terminated.Message, values)
				terminated.Message = Log(terminated.Message)
			}
		}
	}
}
