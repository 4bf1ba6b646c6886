package cause

// Suggestion names a command to suggest. model/describe writes it out for a pod.
type Suggestion int

// The suggestions.
const (
	CrashLog Suggestion = iota + 1
	Delete
	DescribeClaims
	DescribeNode
	DescribePod
	EditImage
	EditWorkload
	Events
	ForceDelete
	Keys
	ListAttachments
	ListClaims
	ListConfigMaps
	ListLeases
	ListNodes
	ListResourceClaims
	ListSecrets
	ListPods
	Log
	NodeLabels
	NodePlatforms
	NodeRoom
	NodeTaints
	NodeZones
	PodsOnNode
	PullSecrets
	RemoveFinalizer
)
