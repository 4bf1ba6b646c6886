package redact

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var (
	addressName = regexp.MustCompile(`(?i)(?:host|hostname|addr|address|endpoint|server|service|svc|broker|upstream|url|uri)(?:e?s)?$`)
	// everydayValue is a word, a number, a host with its port, a URL, a path or a flag. Root causes rest on such
	// values in a log, and LogLine takes the credentials out of a URL.
	everydayValue = regexp.MustCompile(`^(?:[A-Za-z][a-z._-]*|[\d.]+|[\w.-]*:\d+|\w+://.*|[/-].*)$`)
)

// shortestSecret is less than shortestValue, as here the setting's name says that its value matters.
const shortestSecret = 4

// rememberSettings notes the env values and arguments that must not show in the log of a pod that may be in trouble.
func (o *Objects) rememberSettings(pod *corev1.Pod) {
	if calm(pod) {
		return
	}
	var values []string
	add := func(name, value string) {
		name = strings.TrimLeft(name, "-")
		namedSecret := SecretName(name) && len(value) >= shortestSecret && !noSecret.MatchString(value) && !strings.HasPrefix(value, "/")
		unusual := len(value) >= shortestValue && !addressName.MatchString(name) && !everydayValue.MatchString(value)
		if namedSecret || unusual {
			values = append(values, value)
		}
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, variable := range container.Env {
			add(variable.Name, variable.Value)
		}
		var previous string
		for _, word := range slices.Concat(container.Command, container.Args) {
			if name, value, isSetting := strings.Cut(word, "="); isSetting && !strings.ContainsAny(name, " \n") {
				add(name, value)
			} else {
				add(previous, word)
			}
			previous = word
		}
	}
	if o.settings == nil {
		o.settings = map[[2]string][]string{}
	}
	// The longest goes first, in case it has another inside it.
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	o.settings[[2]string{pod.Namespace, pod.Name}] = values
}

// calm reports whether the pod is plainly well, so that its log is not read.
func calm(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	troubled := func(status corev1.ContainerStatus) bool { return !status.Ready || status.RestartCount != 0 }
	return len(statuses) > 0 && pod.DeletionTimestamp == nil && len(pod.Spec.InitContainers) == 0 && !slices.ContainsFunc(statuses, troubled)
}

// Log redacts what a pod's container wrote, line by line. The pod must have been through Redact.
func (o *Objects) Log(namespace, pod, text string) string {
	for _, value := range o.settings[[2]string{namespace, pod}] {
		text = strings.ReplaceAll(text, value, redacted+strings.Repeat("\n", strings.Count(value, "\n")))
	}
	return Log(text)
}

// Log redacts a container's output without knowledge of its pod. It keeps the number of lines.
func Log(text string) string {
	lines, inKey := strings.Split(text, "\n"), false
	for i, line := range lines {
		if inKey = inKey && !strings.Contains(line, "-----END ") && !strings.Contains(strings.TrimSpace(line), " "); inKey {
			lines[i] = redacted
			continue
		}
		lines[i], inKey = LogLine(Message(line)), strings.HasSuffix(strings.TrimSpace(line), "PRIVATE KEY-----") && strings.Contains(line, "-----BEGIN ")
	}
	return strings.Join(lines, "\n")
}
