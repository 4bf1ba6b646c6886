package incident

// Code names a root cause. docs/incidents.md explains each.
type Code string

// Placement.
const (
	NodeSelector     Code = "NodeSelector"
	NodeAffinity     Code = "NodeAffinity"
	PodAffinity      Code = "PodAffinity"
	PodAntiAffinity  Code = "PodAntiAffinity"
	TopologySpread   Code = "TopologySpread"
	Taint            Code = "Taint"
	Cordoned         Code = "Cordoned"
	HostPort         Code = "HostPort"
	NoNodes          Code = "NoNodes"
	SchedulerMissing Code = "SchedulerMissing"
	Queued           Code = "Queued"
	ScaleUpRefused   Code = "ScaleUpRefused"
)

// Room.
const (
	TooLarge    Code = "TooLarge"
	ClusterFull Code = "ClusterFull"
)

// Storage.
const (
	ClaimMissing        Code = "ClaimMissing"
	StorageClassMissing Code = "StorageClassMissing"
	ProvisioningFailed  Code = "ProvisioningFailed"
	VolumeZone          Code = "VolumeZone"
	VolumeHeld          Code = "VolumeHeld"
	DriverMissing       Code = "DriverMissing"
	MountFailed         Code = "MountFailed"
	NoMatchingVolume    Code = "NoMatchingVolume"
)

// Admission.
const (
	Quota                 Code = "Quota"
	ServiceAccountMissing Code = "ServiceAccountMissing"
	PodSecurity           Code = "PodSecurity"
	LimitRange            Code = "LimitRange"
	Webhook               Code = "Webhook"
	AdmissionDenied       Code = "AdmissionDenied"
)

// References.
const (
	SecretMissing     Code = "SecretMissing"
	ConfigMapMissing  Code = "ConfigMapMissing"
	KeyMissing        Code = "KeyMissing"
	PullSecretMissing Code = "PullSecretMissing"
)

// Images.
const (
	ImageMissing        Code = "ImageMissing"
	RegistryDenied      Code = "RegistryDenied"
	RegistryUnreachable Code = "RegistryUnreachable"
	RegistryRateLimit   Code = "RegistryRateLimit"
	WrongPlatform       Code = "WrongPlatform"
)

// Probes.
const (
	ProbePort     Code = "ProbePort"
	ProbeProtocol Code = "ProbeProtocol"
	ProbePath     Code = "ProbePath"
	ProbeTiming   Code = "ProbeTiming"
	ProbeCommand  Code = "ProbeCommand"
)

// Process.
const (
	MemoryLimit      Code = "MemoryLimit"
	DiskLimit        Code = "DiskLimit"
	BadCommand       Code = "BadCommand"
	PermissionDenied Code = "PermissionDenied"
	PortInUse        Code = "PortInUse"
	BadCredentials   Code = "BadCredentials"
	NameNotResolved  Code = "NameNotResolved"
	ConnectionFailed Code = "ConnectionFailed"
	SidecarRunning   Code = "SidecarRunning"
	AppError         Code = "AppError"
)

// Nodes.
const (
	NodeUnreachable Code = "NodeUnreachable"
	NodeNotReady    Code = "NodeNotReady"
	SickNode        Code = "SickNode"
	NodePressure    Code = "NodePressure"
	NodeFenced      Code = "NodeFenced"
	SandboxFailed   Code = "SandboxFailed"
)

// Others.
const (
	StaleRevision Code = "StaleRevision"
	Finalizer     Code = "Finalizer"
	Unknown       Code = "Unknown"
)
