package dumpfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

// lookalikes are the files that people send in place of a dump, known by how they start.
var lookalikes = []struct {
	start *regexp.Regexp
	err   error
}{
	{regexp.MustCompile(`^(NAMESPACE|NAME|LAST SEEN|EVENT)[ \t]+[A-Z]`), errTable},
	{regexp.MustCompile(`^(\S+ +){1,2}\d+/\d+ +[A-Z]`), errTable},
	{regexp.MustCompile(`^Name:[ \t]+\S+\s+(Namespace|Roles|Labels):`),
		errors.New("this is the output of kubectl describe, which lacks the details; " + makeDumpHint)},
	{regexp.MustCompile(`^\{"apiVersion":"unstick/[^"]*","kind":"Recording"`),
		errors.New("this is a recording, not a dump; replay it with unstick policy preview -f")},
	{regexp.MustCompile(`^No resources found`),
		errors.New("holds kubectl's message that it found no resources; " + makeDumpHint)},
	{regexp.MustCompile(`^(Error from server|error: |Unable to connect to the server|The connection to the server|E\d{4} \d\d:)`),
		errors.New("holds an error message from kubectl instead of objects")},
	{regexp.MustCompile(`^(Warning: |[IW]\d{4} \d\d:)`),
		errors.New("line 1: starts with a message from kubectl; remove it, or dump again without 2>&1")},
	{regexp.MustCompile("^```"), errors.New("starts with a Markdown fence; remove it, and the one at the end")},
	{regexp.MustCompile(`^([^\n#{\["]{0,100}[$%>] )?kubectl `), errors.New("starts with the command that made it; remove that line")},
}

var archiveMagic = []struct {
	offset int
	magic  string
	format string
}{
	{0, "PK\x03\x04", "zip"},
	{0, "\x28\xb5\x2f\xfd", "zstd"},
	{0, "\xfd7zXZ\x00", "xz"},
	{4, "1AY&SY", "bzip2"},
	{257, "ustar\x00", "tar"},
	{257, "ustar  \x00", "tar"},
}

// refuseByStart returns an error if the start of a file already shows that it cannot be read.
func refuseByStart(start []byte) error {
	for _, archive := range archiveMagic {
		if len(start) > archive.offset && bytes.HasPrefix(start[archive.offset:], []byte(archive.magic)) {
			return fmt.Errorf("this is a %s archive; unpack it first", archive.format)
		}
	}
	trimmed := bytes.TrimSpace(start)
	if len(trimmed) == 0 && len(start) < bufferSize {
		return errEmpty
	}
	for _, lookalike := range lookalikes {
		if lookalike.start.Match(trimmed) {
			return lookalike.err
		}
	}
	return nil
}

var (
	// A brace before an unquoted key opens YAML in flow style.
	jsonStart   = regexp.MustCompile(`^\s*(\[\s*)*(\{\s*(["}]|$)|\]|$)|^\s*\[\s*[^\s{]`)
	objectField = regexp.MustCompile(`\b(apiVersion|kind|metadata)["']?\s*:`)
)

func looksLikeJSON(start []byte) bool { return jsonStart.Match(start) }

// mentionsObjects tells a damaged dump from a file that never was one.
func mentionsObjects(start []byte) bool { return objectField.Match(start) }
