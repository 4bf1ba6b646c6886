package redact

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	// secretName is a setting's name, in any case and with any separators, such as spring.datasource.password or X-Api-Key.
	secretName = `(?:[\w.-]*(?:passw(?:or)?d|passphrase|secret|token|credential|api[_. -]?key|signature|cookie|authorization)[\w-]*|` +
		`(?:[\w.-]*[_.-])?(?:pass|pwd?|key|auth|creds|sig|salt|dsn|pin|otp|jwt|session(?:[_-]?id)?)|` +
		`[\w.-]*(?:(?:access|account|private|signing|encryption|license|master|shared|client|app|session)key|(?:db|require|store|key)pass|masterauth))`
	// quotedValue may be inside another string, with its quotes escaped. A line that was cut ends it too.
	quotedValue = `\\+"(?:.*?\\+"|.*)|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|` + "`[^`]*`?"
	// bareValue takes punctuation only in its middle, where it may be a part of the password.
	bareValue = `[^\s"']\S*[^\s,;)\]}"'\\]|[^\s,;)\]}"'\\]`
	anyValue  = `(` + quotedValue + `|\[[^\]]*\]?|` + bareValue + `)`
)

// settings each end in a group that is a secret.
var settings = []*regexp.Regexp{
	regexp.MustCompile(`(?i)\b(?:set-cookie|cookie|authorization)\\*["']?\s*[:=]\s*(` + quotedValue + `|\[[^\]]*\]?|[^"]+)`),
	regexp.MustCompile(`(?i)\bbearer[\s:=]+([\w.~+/=-]{8,}|[\w.~+/=-]*\d[\w.~+/=-]*)`),
	regexp.MustCompile(`\bBasic ([A-Za-z0-9+/]+[A-Z0-9+/][A-Za-z0-9+/]{3,}={0,2})`),
	regexp.MustCompile(`(?i)\b` + secretName + `\\*["'\]]{0,2}\s*(?:=>|:=|==?|:|->)\s*` + anyValue),
	regexp.MustCompile(`(?i)(?:^|[\s"'\[])--?` + secretName + `(?:\s+|\\*["'],\s*)` + anyValue),
	regexp.MustCompile(`(?i)<` + secretName + `>([^<]+)`),
	regexp.MustCompile(`(?i)\bname\\*["']?\s*[:=]\s*\\*["']?` + secretName + `\\*["']?[\s,]+\\*["']?value\\*["']?\s*[:=]\s*` + anyValue),
	regexp.MustCompile(`(?i)\b(?:passw(?:or)?d|passphrase|token|api[_ -]?key|(?:secret|access|license) key|requirepass|identified by)(?: is| was)? (` +
		quotedValue + `|\S*[\d_@#$%!]\S*)`),
	regexp.MustCompile(`(?i)\b(?:passw(?:or)?d|passphrase) (?:is|was) (\S+)\s*$`),
	regexp.MustCompile(`\s(?:-u|--user)[ =]?["']?([^\s:]+:\S+)`),
	regexp.MustCompile(`\b(?:(?:mysql|mariadb)\w*\s(?:.*?\s)?-p|redis-cli\s(?:.*?\s)?-a |(?:sshpass|login|mongo\w*)\s(?:.*?\s)?-p ?)` + anyValue),
	regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+)`),
	regexp.MustCompile(`\b(eyJ[\w-]{5,}(?:\.[\w-]*){0,4})`),
	regexp.MustCompile(`\b((?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_|sk-|hvs\.|AIza)[\w-]{12,})`),
}

// noSecret is what programs print in a secret's place, and the first words of what they say about one.
var noSecret = regexp.MustCompile(`(?i)^(?:\[redacted\]|yes|no|true|false|null|nil|none|undefined|""|''|\*+|` +
	`required|missing|empty|unset|not|must|is|invalid|failed|cannot|unable|error|dial|open|permission|connection|context)[.:]?$`)

// longWord has the alphabets of hex and of both kinds of base64.
var longWord = regexp.MustCompile(`[\w+/-]{16,}={0,2}`)

// LogLine makes a line of a program's log fit for a shared file. It removes the credentials in URLs, the values of
// settings whose names look secret, tokens, and long random strings. A short password in plain prose cannot be told.
func LogLine(text string) string {
	text = withoutCredentials(text)
	for _, setting := range settings {
		text = withoutLastGroup(text, setting)
	}
	return longWord.ReplaceAllStringFunc(text, withoutRandom)
}

var wholeSecretName = regexp.MustCompile(`(?i)^` + secretName + `$`)

// SecretName reports whether the name of a setting or of an environment variable suggests a secret value.
func SecretName(name string) bool { return wholeSecretName.MatchString(name) }

func withoutLastGroup(text string, setting *regexp.Regexp) string {
	var result strings.Builder
	for {
		found := setting.FindStringSubmatchIndex(text)
		if found == nil {
			return result.String() + text
		}
		start, end := found[len(found)-2], found[len(found)-1]
		if noSecret.MatchString(text[start:end]) {
			result.WriteString(text[:end])
		} else {
			result.WriteString(text[:start] + redacted)
		}
		text = text[end:]
	}
}

// withoutRandom keeps the rest of a path that has one random part.
func withoutRandom(word string) string {
	if isPath := strings.HasPrefix(word, "/") && !strings.Contains(word, "+"); !isPath && looksRandom(word) {
		return redacted
	}
	parts := strings.Split(word, "/")
	for i, part := range parts {
		if looksRandom(part) {
			parts[i] = redacted
		}
	}
	return strings.Join(parts, "/")
}

var (
	hexadecimal = regexp.MustCompile(`[[:xdigit:]]{24}|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	unbroken    = regexp.MustCompile(`[[:alnum:]]{16,}`)
)

// looksRandom goes by how often a word changes between digits, capitals and small letters, which a name does only
// between its words. A pod's name changes as often, but in short parts and without capitals.
func looksRandom(word string) bool {
	if hexadecimal.MatchString(word) {
		return true
	}
	if len(word) < 16 || !unbroken.MatchString(word) && (word == strings.ToLower(word) || word == strings.ToUpper(word)) {
		return false
	}
	changes, last := 0, rune(0)
	for _, r := range word {
		var class rune
		switch {
		case unicode.IsDigit(r):
			class = '0'
		case unicode.IsUpper(r):
			class = 'A'
		case unicode.IsLower(r):
			class = 'a'
		}
		if class != last && class != 0 && last != 0 && (last != 'A' || class != 'a') {
			changes++
		}
		last = class
	}
	return changes*5 > len(word)
}
