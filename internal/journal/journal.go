// Package journal keeps the record of what was done to pods, workloads and nodes, and of what they looked like before.
package journal

// Journal is where actions are recorded. Nothing is written to a cluster unless Append has succeeded.
type Journal interface {
	Append(Entry) error
	// Private says whether it may hold manifests and container logs.
	Private() bool
	Read(whole string) (History, error)
	// Version is cheap, and changes whenever Read would give more.
	Version() string
}
