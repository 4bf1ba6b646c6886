module shop.example/app

go 1.26.8

require (
	github.com/lib/pq v1.12.3
	golang.org/x/net v0.59.0
	google.golang.org/grpc v1.83.2
)

require (
	golang.org/x/sys v0.48.0 // indirect
	golang.org/x/text v0.42.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20260526163538-3dc84a4a5aaa // indirect
	google.golang.org/protobuf v1.36.11 // indirect
)
