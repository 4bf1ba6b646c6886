// Package secretfile reads a file that holds one secret word, such as a token. No error quotes its content.
package secretfile

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the word. what names it in an error.
func Read(path, what string) (string, error) {
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", what, err)
	}
	word := strings.TrimSpace(string(content))
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold %s and nothing else", path, what)
	}
	return word, nil
}
