package dumpfile

import (
	"bytes"
	"fmt"
)

// Without --output-directory, kubectl cluster-info dump prints these between its lists.
var (
	logsStart = []byte("==== START logs for ")
	logsEnd   = []byte("==== END logs for ")
	farewell  = []byte("Cluster info dumped to ")
)

func (t *text) atClusterInfoNoise() bool { return t.hasPrefix(logsStart) || t.hasPrefix(farewell) }

// skipClusterInfoNoise moves past one block of logs, or the closing remark.
func (t *text) skipClusterInfoNoise() error {
	startLine := t.line
	opening, err := t.readLine(nil)
	container, isLogs := bytes.CutPrefix(bytes.TrimSpace(opening), logsStart)
	if err != nil || !isLogs {
		return err
	}
	// The closing marker need not start a line, as a log can end without a line break.
	closing := append(bytes.Clone(logsEnd), container...)
	for {
		window, _ := t.Peek(max(t.Buffered(), min(len(closing), bufferSize)))
		if len(window) < len(closing) {
			return atLine(startLine, fmt.Errorf("%w: it ends inside a container's logs", errTruncated))
		}
		index := bytes.Index(window, closing)
		passed := len(window) - len(closing) + 1
		if index >= 0 {
			passed = index + len(closing)
		}
		t.line += bytes.Count(window[:passed], []byte("\n"))
		t.advance(passed)
		if index >= 0 {
			return nil
		}
	}
}
