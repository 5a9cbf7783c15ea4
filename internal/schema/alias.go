package schema

import "github.com/sightline/sightline/internal/codec"

//nolint:revive // package codec documents them
type (
	Codec      = codec.Codec
	Encoded    = codec.Encoded
	Field      = codec.Field
	Plan       = codec.Plan
	Quaternion = codec.Quaternion
	Ref        = codec.Ref
	Resolver   = codec.Resolver
	Rodrigues  = codec.Rodrigues
)

// These limits are package codec's.
const (
	MaxFields    = codec.MaxFields
	MaxValueSize = codec.MaxValueSize
)

// These are package codec's.
var (
	CheckPlain  = codec.CheckPlain
	ErrPanicked = codec.ErrPanicked
)
