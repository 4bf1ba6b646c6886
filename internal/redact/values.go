package redact

import (
	"regexp"
	"strings"
	"unicode"
)

// Shorter values, such as "true", "sh" and "error", turn up in messages by chance.
const shortestValue = 6

// diagnosticWording survives even where an argument or an env value has the same words.
var diagnosticWording = regexp.MustCompile(`(?i)\[redacted\]|no such file or directory|executable file|not found|` +
	`permission denied|exec format error|is a directory|no space left on device|context deadline exceeded|` +
	`OCI runtime \w+ failed|failed to \w+ (?:containerd |shim )?(?:task|container)|unable to start container process|` +
	`starting container process|error during container init|running (?:prestart )?hook|error mounting|fork/exec|` +
	`is not executable|cannot find the file specified|exec (?:user|container) process|lifecycle hook|P(?:ost|re)(?:Start|Stop)Hook`)

// redactValues removes the pod's own values from a message that a runtime or a process wrote.
func redactValues(message *string, values removed) {
	text := *message
	if text == "" {
		return
	}
	hidden := make([]bool, len(text))
	for _, value := range values {
		hide(hidden, text, value)
		// A program tends to print one word of a script, or the value of a --flag=value.
		for _, word := range strings.FieldsFunc(value, isSeparator) {
			if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) || strings.Contains(value, "="+word) {
				hide(hidden, text, word)
			}
		}
	}
	for _, span := range diagnosticWording.FindAllStringIndex(text, -1) {
		clear(hidden[span[0]:span[1]])
	}
	var result strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			result.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			result.WriteString(redacted)
		}
	}
	*message = result.String()
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`="';,&:@`, r) }

func hide(hidden []bool, text, value string) {
	if len(value) < shortestValue {
		return
	}
	for from := 0; ; {
		index := strings.Index(text[from:], value)
		if index < 0 {
			return
		}
		from += index + len(value)
		for i := from - len(value); i < from; i++ {
			hidden[i] = true
		}
	}
}
