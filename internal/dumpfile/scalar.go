package dumpfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// appendScalar appends the JSON form of a YAML scalar that is the value of field.
func appendScalar(out []byte, node *yaml.Node, field string) []byte {
	switch node.ShortTag() {
	case "!!null":
		return append(out, "null"...)
	case "!!bool", "!!int", "!!float":
		var value any
		if node.Decode(&value) == nil {
			if raw, err := json.Marshal(value); err == nil {
				return append(out, raw...)
			}
		}
	}
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0 && isTimeField(field) {
		return appendString(out, apiTime(node.Value))
	}
	return appendString(out, node.Value)
}

func isTimeField(field string) bool {
	return field == "time" || field == "timeAdded" || field == "now" ||
		strings.HasSuffix(field, "Time") || strings.HasSuffix(field, "Timestamp") || strings.HasSuffix(field, "At")
}

// YAML libraries rewrite unquoted times in these forms. One without a zone is UTC, by the YAML rules.
var yamlTimeLayouts = []string{
	time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z07:00", "2006-01-02T15:04:05", time.DateTime,
}

// apiTime rewrites a YAML timestamp in the one form that both Time and MicroTime accept.
func apiTime(value string) string {
	for _, layout := range yamlTimeLayouts {
		if parsed, err := time.Parse(layout, value); err == nil {
			return parsed.Format(metav1.RFC3339Micro)
		}
	}
	return value
}

// appendString appends text, which must be valid UTF-8, as a JSON string.
func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
