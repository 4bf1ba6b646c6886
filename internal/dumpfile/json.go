package dumpfile

import (
	"encoding/json"
	"fmt"
)

// A jsonSplitter finds where values end, and leaves parsing them to encoding/json. Unlike a
// json.Decoder it knows line numbers, bounds a value before buffering it, and can step over logs.
type jsonSplitter struct {
	*file
	text  *text
	value []byte
}

var (
	errJSON            = fmt.Errorf("%w JSON", errSyntax)
	yamlDocumentMarker = []byte("---")
)

func (f *file) readJSON(t *text) error {
	s := &jsonSplitter{file: f, text: t}
	for {
		next, err := s.peek()
		switch {
		case err != nil && len(t.window()) == 0:
			return nil
		case err != nil:
		case next == '{' || next == '[':
			err = s.readDocuments(0)
		case t.skipPrefix(byteOrderMark), t.skipPrefix(yamlDocumentMarker):
		case t.atClusterInfoNoise():
			err = f.readClusterInfoNoise(t)
		default:
			err = atLine(t.line, fmt.Errorf("%w: other text follows the last object", errJSON))
		}
		if err != nil {
			return err
		}
	}
}

// readDocuments reads an object, or an array of them as jq makes from items or from whole lists.
func (s *jsonSplitter) readDocuments(depth int) error {
	if depth > s.depth {
		return atLine(s.text.line, s.errDepth())
	}
	next, err := s.peek()
	switch {
	case err != nil:
		return err
	case next == '{':
		return s.readDocument()
	case next != '[':
		return atLine(s.text.line, errNoKind)
	}
	count, err := s.readElements(']', func() error { return s.readDocuments(depth + 1) })
	if count == 0 && depth == 0 {
		s.recognized = true
	}
	return err
}

func (s *jsonSplitter) readDocument() error {
	doc := s.newDocument(s.text.line)
	defer doc.waiting.discard()
	if _, err := s.readElements('}', func() error { return s.readMember(doc) }); err != nil {
		return err
	}
	return doc.finish()
}

func (s *jsonSplitter) readMember(doc *document) error {
	line, err := s.readValue()
	if err != nil {
		return err
	}
	var key string
	if s.value[0] != '"' || json.Unmarshal(s.value, &key) != nil {
		return atLine(line, errJSON)
	}
	if err := s.expect(':'); err != nil {
		return err
	}
	if next, _ := s.peek(); key == "items" && next == '[' {
		doc.hasItems = true
		_, err := s.readElements(']', func() error {
			line, err := s.readValue()
			if err != nil {
				return err
			}
			return doc.addItem(s.value, line)
		})
		return err
	}
	if line, err = s.readValue(); err != nil {
		return err
	}
	if !json.Valid(s.value) {
		return locateSyntaxError(s.value, line)
	}
	return doc.addField(key, s.value)
}

// readElements calls read for each element between the bracket at hand and closer.
func (s *jsonSplitter) readElements(closer byte, read func() error) (count int, err error) {
	s.text.advance(1)
	for ; ; count++ {
		next, err := s.peek()
		if err != nil {
			return count, err
		}
		if next == closer {
			s.text.advance(1)
			return count, nil
		}
		if count > 0 {
			if err := s.expect(','); err != nil {
				return count, err
			}
		}
		if err := read(); err != nil {
			return count, err
		}
	}
}

func (s *jsonSplitter) expect(want byte) error {
	next, err := s.peek()
	if err != nil {
		return err
	}
	if next != want {
		return atLine(s.text.line, fmt.Errorf("%w: expected %q", errJSON, want))
	}
	s.text.advance(1)
	return nil
}

// peek skips blank space and returns the next byte without consuming it.
func (s *jsonSplitter) peek() (byte, error) {
	for skipped := 0; ; {
		window := s.text.window()
		if len(window) == 0 {
			return 0, s.errEnd()
		}
		if skipped > s.objectBytes {
			return 0, atLine(s.text.line, s.errObjectSize())
		}
		for i, c := range window {
			if c == '\n' {
				s.text.line++
			} else if c != ' ' && c != '\t' && c != '\r' {
				s.text.advance(i)
				return c, nil
			}
		}
		s.text.advance(len(window))
		skipped += len(window)
	}
}

func (s *jsonSplitter) errEnd() error {
	return atLine(s.text.line, fmt.Errorf("%w: the JSON ends early", errTruncated))
}

// readValue puts the next value in s.value and returns its first line. It drops indentation,
// which is over half of kubectl's output, and keeps line breaks so that errors can be located.
func (s *jsonSplitter) readValue() (line int, err error) {
	if _, err := s.peek(); err != nil {
		return 0, err
	}
	line, s.value = s.text.line, s.value[:0]
	var inString, escaped, inIndent bool
	for depth, size := 0, 0; ; {
		window := s.text.window()
		if len(window) == 0 {
			return 0, s.errEnd()
		}
		used, done := 0, false
		for ; used < len(window) && !done; used++ {
			c := window[used]
			if inIndent && c == ' ' {
				continue
			}
			inIndent = false
			switch {
			case inString && c == '\n':
				return 0, atLine(s.text.line, fmt.Errorf("%w: a line ends inside a string", errJSON))
			case escaped:
				escaped = false
			case inString:
				escaped, inString = c == '\\', c != '"'
				done = !inString && depth == 0
			case c == '"':
				inString = true
			case c == '{' || c == '[':
				if depth++; depth > s.depth {
					return 0, atLine(s.text.line, s.errDepth())
				}
			case depth == 0 && (c == ',' || c == '}' || c == ']'):
				if len(s.value) == 0 {
					return 0, atLine(line, fmt.Errorf("%w: expected a value", errJSON))
				}
				s.text.advance(used)
				return line, nil
			case c == '}' || c == ']':
				depth--
				done = depth == 0
			case c == '\n':
				s.text.line++
				inIndent = true
			}
			s.value = append(s.value, c)
		}
		s.text.advance(used)
		if size += used; size > s.objectBytes {
			return 0, atLine(line, s.errObjectSize())
		}
		if done {
			return line, nil
		}
	}
}
