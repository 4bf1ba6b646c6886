package journal

import (
	"slices"
	"strconv"
	"sync"
)

// Memory is the demo's journal.
type Memory struct {
	mu      sync.Mutex
	entries []Entry
}

// Private is true.
func (*Memory) Private() bool { return true }

// Append keeps the entry until the process ends.
func (m *Memory) Append(entry Entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = append(m.entries, entry)
	return nil
}

// Version counts the entries.
func (m *Memory) Version() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strconv.Itoa(len(m.entries))
}

// Read is as for File.
func (m *Memory) Read(whole string) (History, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	history, index := History{}, map[string]int{}
	for _, entry := range m.entries {
		history.add(entry.abridged(whole), index)
	}
	slices.Reverse(history.Actions)
	return history, nil
}
