package wire

import "google.golang.org/protobuf/encoding/protowire"

// The field numbers that every object has.
const (
	objectMetadata, objectSpec         = 1, 2
	metaAnnotations, metaManagedFields = 12, 17
)

// Without returns the object less its annotations, its managed fields, and that field of its spec.
// For a controller, these and its pod template are nearly all of the cost of decoding. JSON stays whole.
func (o Object) Without(specField protowire.Number) Object {
	if o.isJSON {
		return o
	}
	var kept []byte
	for number, value := range fields(o.raw) {
		switch number {
		case objectMetadata:
			value = omit(value, metaAnnotations, metaManagedFields)
		case objectSpec:
			value = omit(value, specField, specField)
		}
		kept = protowire.AppendBytes(protowire.AppendTag(kept, number, protowire.BytesType), value)
	}
	return Object{raw: kept}
}

// omit copies the message without two of its fields. What is malformed is left for the decoder to report.
func omit(message []byte, one, other protowire.Number) (kept []byte) {
	for len(message) > 0 {
		number, _, length := protowire.ConsumeField(message)
		if length < 0 {
			return append(kept, message...)
		}
		if number != one && number != other {
			kept = append(kept, message[:length]...)
		}
		message = message[length:]
	}
	return kept
}
