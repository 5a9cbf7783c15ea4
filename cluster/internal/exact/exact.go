// Package exact names the parts of package codec that a cluster uses.
package exact

import "github.com/sightline/sightline/internal/codec"

// The types.
type (
	Codec  = codec.Exact
	Reader = codec.Reader
	Refs   = codec.Refs
)

// The functions and errors.
var (
	AppendBlob   = codec.AppendBlob
	CheckMachine = codec.CheckMachine
	Compile      = codec.NewExact
	ErrMalformed = codec.ErrMalformed
	For          = codec.ExactFor
)

// Marshal is codec.Marshal.
func Marshal[T any](to []byte, value *T, refs Refs) []byte { return codec.Marshal(to, value, refs) }

// Unmarshal is codec.Unmarshal.
func Unmarshal[T any](data []byte, refs Refs) (T, error) { return codec.Unmarshal[T](data, refs) }
