package dumpfile

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os"
)

const spoolMemory = 4 << 20

// A spool queues objects that cannot be visited yet. Past spoolMemory it moves to a temporary
// file, since stdin and pipes cannot be read twice.
type spool struct {
	count   int
	memory  bytes.Buffer
	encoder *gob.Encoder
	file    *os.File
}

type spooled struct {
	Raw        []byte
	Line, Item int
}

func (s *spool) add(raw []byte, at position) error {
	if s.encoder == nil {
		s.encoder = gob.NewEncoder(&s.memory)
	}
	s.count++
	err := s.encoder.Encode(spooled{Raw: raw, Line: at.line, Item: at.item})
	if err == nil && s.memory.Len() > spoolMemory {
		err = s.spill()
	}
	if err != nil {
		return fmt.Errorf("setting items aside in a temporary file: %w", err)
	}
	return nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "unstick-"); err != nil {
			return err
		}
		// Where an open file can be removed, not even a crash leaves the dump's content behind.
		_ = os.Remove(s.file.Name())
	}
	_, err = s.memory.WriteTo(s.file)
	return err
}

func (s *spool) replay(use func(raw []byte, at position) error) error {
	if s.count == 0 {
		return nil
	}
	var source io.Reader = &s.memory
	if s.file != nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return fmt.Errorf("rewinding a temporary file: %w", err)
		}
		source = io.MultiReader(s.file, source)
	}
	decoder := gob.NewDecoder(source)
	for range s.count {
		var next spooled
		if err := decoder.Decode(&next); err != nil {
			return fmt.Errorf("reading items back from a temporary file: %w", err)
		}
		if err := use(next.Raw, position{line: next.Line, item: next.Item}); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
