// Package input has what the server and the client share of inputs: those of the tick being simulated, and their format.
package input

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// Inputs are those of the tick being simulated, on the server or on a client.
type Inputs struct {
	kinds    []kindInputs
	supplied int
}

type kindInputs struct {
	list     []Input // past its length, values wait to be used again
	byEntity dense.Table[int]
}

// Input is what one entity was told to do in one tick.
type Input struct {
	Entity ecs.Entity
	Player ecs.PlayerID
	// ViewTick is the moment of the world that the player was looking at.
	ViewTick  float64
	Value     codec.Pointer
	nextKey   ecs.Key
	keysGiven int
}

// A key that the library offers has its top bit set, and then the tick, the input's place in that tick, and a count.
const (
	keyCountBits   = 12
	keyOrdinalBits = 12
)

// FirstKey is the first that an input offers.
func FirstKey(tick uint64, ordinal int) ecs.Key {
	return 1<<63 | ecs.Key(tick<<keyOrdinalBits|uint64(ordinal))<<keyCountBits
}

// NextKey returns another key each time, the same ones on the server as on the client.
func (in *Input) NextKey() ecs.Key {
	in.nextKey++
	in.keysGiven++
	return in.nextKey - 1
}

// CheckKeys fails once NextKey has run into the keys of another input.
func (in *Input) CheckKeys() error {
	if in.keysGiven > 1<<keyCountBits {
		return fmt.Errorf("NextKey was called past the limit of %d keys for one input", 1<<keyCountBits)
	}
	return nil
}

// NewInputs makes room for a schema's kinds of input.
func NewInputs(s *schema.Schema) *Inputs { return &Inputs{kinds: make([]kindInputs, len(s.Inputs))} }

// Of lists this tick's inputs of one kind, by player and then in the order in which they were made.
func (ins *Inputs) Of(kind *schema.Message) []Input { return ins.kinds[kind.Index].list }

// Find returns an entity's input of one kind, or nil.
func (ins *Inputs) Find(kind *schema.Message, e ecs.Entity) *Input {
	k := &ins.kinds[kind.Index]
	if at := k.byEntity.Get(e.ID()); at != 0 && k.list[at-1].Entity == e {
		return &k.list[at-1]
	}
	return nil
}

// Clear starts a tick.
func (ins *Inputs) Clear() {
	for i := range ins.kinds {
		k := &ins.kinds[i]
		for _, in := range k.list {
			k.byEntity.Delete(in.Entity.ID())
		}
		k.list = k.list[:0]
	}
}

// Spare returns room for a value, which the next Keep takes.
func (ins *Inputs) Spare(kind *schema.Message) codec.Pointer {
	k := &ins.kinds[kind.Index]
	if len(k.list) == cap(k.list) {
		k.list = append(k.list, Input{})[:len(k.list)]
	}
	next := &k.list[:len(k.list)+1][len(k.list)]
	if next.Value == nil {
		next.Value = kind.Codec.New()
	}
	return next.Value
}

// Keep keeps an input whose value is in Spare. key is its first.
func (ins *Inputs) Keep(kind *schema.Message, in Input, key ecs.Key) {
	k := &ins.kinds[kind.Index]
	in.Value, in.nextKey = ins.Spare(kind), key
	k.list = append(k.list, in)
	*k.byEntity.Put(in.Entity.ID()) = len(k.list)
}

// Add appends an input that has been checked and encoded elsewhere. key is its first.
func (ins *Inputs) Add(kind *schema.Message, in Input, key ecs.Key, value *codec.Encoded) error {
	err := kind.Codec.DecodeEncoded(ins.Spare(kind), value)
	if err == nil {
		ins.Keep(kind, in, key)
	}
	return err
}

// Supply is Keep for an input that the server made itself. Its keys are apart from those of any client's.
func (ins *Inputs) Supply(kind *schema.Message, in Input, tick uint64) {
	const suppliedBit = 1 << 62
	ins.supplied++
	ins.Keep(kind, in, suppliedBit|FirstKey(tick, ins.supplied%(1<<keyOrdinalBits)))
}
