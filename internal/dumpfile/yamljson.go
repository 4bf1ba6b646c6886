package dumpfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errYAML = fmt.Errorf("%w YAML", errSyntax)

// A yamlConverter turns the pieces of a YAML document into JSON. It remembers anchors as JSON,
// because an alias may refer to an earlier piece.
type yamlConverter struct {
	*budget
	anchors     map[string][]byte
	anchorBytes int
	lineOffset  int
	out         []byte
}

var (
	aliasName     = regexp.MustCompile(`\*([\w-]+)`)
	parserProblem = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
)

func (c *yamlConverter) forgetAnchors() { c.anchors, c.anchorBytes = map[string][]byte{}, 0 }

func (c *yamlConverter) lineOf(node *yaml.Node) int { return node.Line + c.lineOffset }

// parse returns the root of a piece that starts on the given line of its file.
func (c *yamlConverter) parse(piece []byte, line int) (*yaml.Node, error) {
	c.lineOffset = line - 1
	piece = bytes.ToValidUTF8(piece, []byte("\ufffd"))
	standIns := c.standIns(piece)
	if standIns != "" {
		piece = append([]byte("- ["+standIns+"]\n-\n "), bytes.ReplaceAll(piece, []byte("\n"), []byte("\n "))...)
		c.lineOffset -= 2
	}
	decoder := yaml.NewDecoder(bytes.NewReader(piece))
	var parsed yaml.Node
	if err := decoder.Decode(&parsed); err != nil {
		return nil, c.explain(err, line)
	}
	// The library stops after the first value, and would leave what follows unread.
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, atLine(line, fmt.Errorf("%w: other text follows the object that starts here", errYAML))
	}
	root := parsed.Content[0]
	if standIns != "" {
		root = root.Content[len(root.Content)-1]
	}
	return root, nil
}

// standIns declares the earlier anchors that piece uses, or the parser would reject its aliases.
func (c *yamlConverter) standIns(piece []byte) string {
	if len(c.anchors) == 0 {
		return ""
	}
	var declarations strings.Builder
	for _, match := range aliasName.FindAllSubmatch(piece, -1) {
		if c.anchors[string(match[1])] != nil {
			declarations.WriteString("&" + string(match[1]) + " 0,")
		}
	}
	return declarations.String()
}

func (c *yamlConverter) explain(err error, line int) error {
	match := parserProblem.FindStringSubmatch(err.Error())
	if match == nil {
		return atLine(line, errYAML)
	}
	if number, err := strconv.Atoi(match[1]); err == nil {
		line = number + c.lineOffset
	}
	problem := match[2]
	switch {
	case strings.Contains(problem, "max depth"):
		return atLine(line, c.errDepth())
	case strings.Contains(problem, "unknown anchor"):
		// The one problem that quotes the file, and an unquoted password can start with a star.
		problem = "an alias has no anchor"
	}
	return atLine(line, fmt.Errorf("%w: %s", errYAML, problem))
}

// toJSON returns bytes that are valid until the next call.
func (c *yamlConverter) toJSON(node *yaml.Node) ([]byte, error) {
	c.out = c.out[:0]
	err := c.write(node, "", 1)
	return c.out, err
}

func (c *yamlConverter) write(node *yaml.Node, field string, depth int) (err error) {
	if depth > c.depth {
		return atLine(c.lineOf(node), c.errDepth())
	}
	start := len(c.out)
	switch node.Kind {
	case yaml.AliasNode:
		err = atLine(c.lineOf(node), c.writeAlias(node.Value))
	case yaml.MappingNode:
		err = c.writeMapping(node, depth)
	case yaml.SequenceNode:
		err = c.writeSequence(node, depth)
	default:
		c.out = appendScalar(c.out, node, field)
	}
	if err != nil || node.Anchor == "" {
		return err
	}
	c.anchorBytes += len(node.Anchor) + len(c.out) - start - len(c.anchors[node.Anchor])
	if c.anchorBytes > c.objectBytes {
		return atLine(c.lineOf(node), c.errAliases())
	}
	c.anchors[node.Anchor] = bytes.Clone(c.out[start:])
	return nil
}

func (c *yamlConverter) writeAlias(name string) error {
	value := c.anchors[name]
	if value == nil {
		return fmt.Errorf("%w: an alias has no finished anchor", errYAML)
	}
	if c.out = append(c.out, value...); len(c.out) > c.objectBytes {
		return c.errAliases()
	}
	return c.spendBytes(len(value))
}

func (c *yamlConverter) writeSequence(node *yaml.Node, depth int) error {
	c.out = append(c.out, '[')
	for _, element := range node.Content {
		c.separate()
		if err := c.write(element, "", depth+1); err != nil {
			return err
		}
	}
	c.out = append(c.out, ']')
	return nil
}

func (c *yamlConverter) writeMapping(node *yaml.Node, depth int) error {
	c.out = append(c.out, '{')
	written := make(map[string]bool, len(node.Content)/2)
	var inherited []map[string]json.RawMessage
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Kind != yaml.ScalarNode || written[key.Value] {
			return atLine(c.lineOf(key), fmt.Errorf("%w: a key is repeated, or is not plain text", errYAML))
		}
		written[key.Value] = true
		var err error
		if key.Tag == "!!merge" {
			inherited, err = c.mergeSources(value, depth)
		} else {
			c.writeKey(key.Value)
			err = c.write(value, key.Value, depth+1)
		}
		if err != nil {
			return err
		}
	}
	for _, fields := range inherited {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if !written[key] {
				written[key] = true
				c.writeKey(key)
				c.out = append(c.out, fields[key]...)
			}
		}
	}
	c.out = append(c.out, '}')
	return nil
}

// mergeSources returns the mappings that a "<<" key names, strongest first.
func (c *yamlConverter) mergeSources(node *yaml.Node, depth int) (sources []map[string]json.RawMessage, err error) {
	start := len(c.out)
	if err := c.write(node, "", depth+1); err != nil {
		return nil, err
	}
	raw := c.out[start:]
	if c.out = c.out[:start]; raw[0] != '[' {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	if json.Unmarshal(raw, &sources) != nil {
		return nil, atLine(c.lineOf(node), fmt.Errorf("%w: only mappings can be merged", errYAML))
	}
	return sources, nil
}

func (c *yamlConverter) writeKey(key string) {
	c.separate()
	c.out = append(appendString(c.out, key), ':')
}

func (c *yamlConverter) separate() {
	if last := c.out[len(c.out)-1]; last != '{' && last != '[' {
		c.out = append(c.out, ',')
	}
}
