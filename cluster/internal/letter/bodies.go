package letter

import (
	"reflect"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/spatial"
)

// The bodies. Those of calls, acquisitions, joins and settings are the values that their handlers take.
type (
	// Value is an event, a command or an input, of the schema's kind with that index.
	Value struct {
		Index   uint16
		Encoded codec.Encoded
	}
	// InputBody is one entity's input, with its first key for a predicted spawn.
	InputBody struct {
		Value
		Key      ecs.Key
		ViewTick float64
	}
	// TellBody is a message between entities.
	TellBody struct {
		Type  string
		Value []byte
	}
	// OwedBody is a reliable event that a worker keeps. Its Value is exact, so that the catalog describes it.
	OwedBody struct {
		Index uint16
		Value []byte
	}
	// EventBody is an event, or with DropsKey, the end of a predicted spawn.
	EventBody struct {
		Value
		DropsKey bool
		Key      ecs.Key
		To       events.Address
		// Only, unless it is empty, has all who may get it, in ascending order.
		Only []ecs.PlayerID
		// Newborn are the entities that it names, and that were spawned in its Tick.
		Tick    uint64
		Newborn []ecs.Entity
	}
	// SpawnedBody names the entity that was spawned with a key.
	SpawnedBody struct {
		Key    ecs.Key
		Entity ecs.Entity
	}
	// WallBody has either one wall, or all of Setup's that its sender has removed in the region.
	WallBody struct {
		Wall    spatial.Wall
		Raised  bool
		Removed []spatial.Wall
	}
	// NewsBody says that a region has a worker, who has sent all its state, and how its walls differ from Setup's.
	NewsBody struct {
		Region         uint16
		Claim          uint64
		Added, Removed []spatial.Wall
	}
)

// Encode takes a value that has just been decoded, and so is within the limits.
func Encode(kind *schema.Message, value codec.Pointer) Value {
	v := Value{Index: uint16(kind.Index)}
	_, _ = kind.Codec.Encode(&v.Encoded, value, codec.MaxValueSize)
	return v
}

// Encoding makes a handler of commands that passes each on encoded.
func Encoding(kind *schema.Message, take func(ecs.PlayerID, Value)) message.Handler {
	return func(from ecs.PlayerID, value codec.Pointer) { take(from, Encode(kind, value)) }
}

// Check returns the value's kind, once it is safe to decode.
func (v *Value) Check(kinds schema.Messages) (*schema.Message, error) {
	if int(v.Index) >= len(kinds) {
		return nil, ErrUnknownKind
	}
	refs := v.Encoded.Refs
	for i, ref := range refs {
		if ref.At < 0 || ref.At >= len(v.Encoded.Bytes) || i > 0 && ref.At <= refs[i-1].At {
			return nil, codec.ErrMalformed
		}
	}
	return kinds[v.Index], nil
}

// Decode makes a new value of one of some kinds.
func (v *Value) Decode(kinds schema.Messages) (*schema.Message, codec.Pointer, error) {
	kind, err := v.Check(kinds)
	if err != nil {
		return nil, nil, err
	}
	value := kind.Codec.New()
	return kind, value, kind.Codec.DecodeEncoded(value, &v.Encoded)
}

// Translate rewrites a value of another build as this one writes it. known is set if this build has its type, and whole
// if it also lost nothing but defaults.
func (v *Value) Translate(kinds *compat.Kinds) (known, whole bool, err error) {
	theirs, err := v.Check(kinds.Theirs)
	if err != nil {
		return false, false, err
	}
	data, resolve := v.Encoded.Numbered()
	kind, data, whole, err := kinds.Translate(theirs, data)
	if kind == nil || err != nil {
		return false, false, err
	}
	value := kind.Codec.New()
	if err := kind.Codec.Decode(value, data, resolve); err != nil {
		return false, false, err
	}
	*v = Encode(kind, value)
	return true, whole, nil
}

// Owe returns the body by which a worker keeps an event that was just emitted.
func Owe(kind *schema.Message, encoded *codec.Encoded, refs codec.Refs) ([]byte, error) {
	value, body := kind.Codec.New(), OwedBody{Index: uint16(kind.Index)}
	err := kind.Codec.DecodeEncoded(value, encoded)
	if err == nil {
		body.Value, err = codec.ExactFor(kind.Type).Append(nil, value, refs)
	}
	return codec.Marshal(nil, &body, nil), err
}

// Decode makes a new value of one of the events.
func (b *OwedBody) Decode(kinds schema.Messages, refs codec.Refs) (*schema.Message, codec.Pointer, error) {
	if int(b.Index) >= len(kinds) {
		return nil, nil, ErrUnknownKind
	}
	kind := kinds[b.Index]
	value := kind.Codec.New()
	return kind, value, codec.ExactFor(kind.Type).Read(value, b.Value, refs)
}

// JoinBody is what the game's hook said of a new player.
type JoinBody struct {
	Identity string
	Data     []byte
}

// TypeName is the Type of a TellBody.
func TypeName(typ reflect.Type) string { return typ.PkgPath() + " " + typ.String() }
