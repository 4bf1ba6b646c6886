package dumpfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Errors may name kinds, objects and fields. They never quote values, which could be secret, so
// the messages of the JSON, YAML and time parsers are not passed on as they are.

const makeDumpHint = "make a dump with: kubectl get pods,nodes,events,pvc,jobs,pdb -A -o json"

var (
	errEmpty     = errors.New("the file is empty; " + makeDumpHint)
	errNotDump   = errors.New("not a Kubernetes dump; " + makeDumpHint)
	errTable     = errors.New("this is kubectl's table output, which lacks the details; " + makeDumpHint)
	errTruncated = errors.New("the file is truncated")
	errNoKind    = errors.New("not a Kubernetes object: it has no kind")
	errSyntax    = errors.New("invalid")
)

// A position is where an object starts. Items count from 1; 0 is an object outside any list.
type position struct{ line, item int }

func (p position) wrap(err error) error {
	switch {
	case err == nil:
		return nil
	case p.item > 0:
		return fmt.Errorf("line %d, item %d: %w", p.line, p.item, err)
	}
	return fmt.Errorf("line %d: %w", p.line, err)
}

func atLine(line int, err error) error { return position{line: line}.wrap(err) }

// locateSyntaxError finds the line at which raw, which starts on firstLine, stops being JSON.
func locateSyntaxError(raw []byte, firstLine int) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, new(any))); ok {
		firstLine += bytes.Count(raw[:max(syntax.Offset-1, 0)], []byte("\n"))
	}
	return atLine(firstLine, errJSON)
}

// explainDecoding says why raw did not decode.
func explainDecoding(err error, raw []byte) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		found, _, _ := strings.Cut(mismatch.Value, " ")
		field := embeddedStruct.ReplaceAllString(mismatch.Field, "")
		return fmt.Errorf("field %s: expected %s, found %s", field, describeType(mismatch.Type), found)
	}
	if badTime, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%s: expected a time like %s", fieldHolding(badTime.Value, raw), exampleTime.Format(badTime.Layout))
	}
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrNumeric) || errors.Is(err, resource.ErrSuffix) {
		return errors.New("a resource quantity is not of the form 500m or 2Gi")
	}
	return errors.New("a field has a value of the wrong form")
}

var (
	exampleTime = time.Date(2026, time.January, 15, 12, 0, 0, 0, time.UTC)
	// encoding/json puts the Go names of embedded structs in a field's path.
	embeddedStruct = regexp.MustCompile(`\b[A-Z]\w*\.`)
)

func fieldHolding(value string, raw []byte) string {
	for _, match := range stringField.FindAllSubmatch(raw, -1) {
		if isTimeField(string(match[1])) && bytes.Equal(match[2], []byte(value)) {
			return "field " + string(match[1])
		}
	}
	return "a timestamp"
}

var stringField = regexp.MustCompile(`"([A-Za-z]{1,40})"\s*:\s*"([^"]*)"`)

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "object"
	case reflect.Slice:
		return "array"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return fmt.Sprintf("%d-bit integer", t.Bits())
	}
	return t.Kind().String()
}

var statusReason = regexp.MustCompile(`^[A-Za-z]{1,40}$`)

// explainStatus describes an API error that was saved in place of a list.
func explainStatus(raw []byte) error {
	const problem = "holds an error from the API server instead of objects"
	var status struct {
		Code   int
		Reason string
	}
	if json.Unmarshal(raw, &status) != nil || !statusReason.MatchString(status.Reason) {
		return errors.New(problem)
	}
	return fmt.Errorf("%s: %s (%d)", problem, status.Reason, status.Code)
}
