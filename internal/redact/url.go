package redact

import (
	"regexp"
	"strings"
)

var (
	afterScheme = regexp.MustCompile(`://[^\s"]+`)
	// userInfo allows a raw slash or at sign in a password. A port before a path is no password.
	userInfo = regexp.MustCompile(`^(?:[^/?#:\[]*:(?:\d*[^\d/].*|/.*)|[^/?#]*)@`)
	// imageDigest follows the one at sign that ends no credentials.
	imageDigest = regexp.MustCompile(`@sha\d+:[[:xdigit:]]*`)
	// query keeps the punctuation of the sentence around it.
	query = regexp.MustCompile(`([?#])(?:.*[^:;,.)'\\])`)
	// mysqlDSN is the one common connection string that has no scheme.
	mysqlDSN = regexp.MustCompile(`[^\s"'=(]+(@(?:tcp|unix)\()`)
)

// withoutCredentials removes the user, password and query of every URL. Tokens and signatures go by too many
// names to pick them out of a query.
func withoutCredentials(text string) string {
	if strings.Contains(text, "@") {
		text = mysqlDSN.ReplaceAllString(text, redacted+"$1")
	}
	if !strings.Contains(text, "://") {
		return text
	}
	return afterScheme.ReplaceAllStringFunc(text, func(word string) string {
		// One word can hold several URLs, as a list of brokers does.
		addresses := strings.Split(word, "://")
		for i, address := range addresses {
			addresses[i] = withoutUserInfo(address)
		}
		return query.ReplaceAllString(strings.Join(addresses, "://"), "${1}"+redacted)
	})
}

func withoutUserInfo(address string) string {
	end := len(address)
	if digest := imageDigest.FindStringIndex(address); digest != nil {
		end = digest[0]
	}
	return userInfo.ReplaceAllLiteralString(address[:end], redacted+"@") + address[end:]
}
