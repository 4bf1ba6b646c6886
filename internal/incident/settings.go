package incident

import "regexp"

var setting = regexp.MustCompile(`(?s)(\b(?:env|patch|run|create|annotate)\b[^=]*?)(?:=|-p\b|--patch\b|\s--\s).*`)

// WithoutSettings cuts a recorded command, such as kubectl set env, before the first value.
func WithoutSettings(cause string) string { return setting.ReplaceAllString(cause, "$1…") }
