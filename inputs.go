package sightline

import (
	"iter"
	"reflect"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/schema"
)

// RegisterInput registers a type that a client sends once per tick for each entity that its player owns.
func RegisterInput[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Inputs, reflect.TypeFor[T](), schema.Message{})
}

// RegisterRelayedInput is RegisterInput for a plain type that other players get too, as a component of the entity,
// while they receive it. A client that predicts the entity feeds its systems the last such input.
func RegisterRelayedInput[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Inputs, reflect.TypeFor[T](), schema.Message{Relayed: true})
	Replicate[T](s)
}

// ProvideInput says where a client's inputs come from. provide is asked once per tick for each entity that the player
// owns, and reports whether there is an input for it.
func ProvideInput[T any](c *Client, provide func(e Entity) (T, bool)) {
	if kind := inputKind[T](c.Sim); kind != nil {
		c.guest.Predictor.Provide(kind, func(e Entity, value codec.Pointer) (provided bool) {
			*(*T)(value), provided = provide(e)
			return provided
		})
	}
}

// SupplyInputs lets the server play entities by the systems that players use. supply is called once per tick, after the
// clients' inputs are in. give does nothing for an entity that has an input of the type already, or that another worker
// simulates. The input's Player is the entity's owner, or 0, and its ViewTick is the last tick.
func SupplyInputs[T any](s *Server, supply func(give func(e Entity, value T))) {
	kind := inputKind[T](s.Sim)
	if kind == nil {
		return
	}
	give := func(e Entity, value T) {
		if s.scene.Alive(e) && !s.side.IsGhost(e) && s.inputs.Find(kind, e) == nil {
			*(*T)(s.inputs.Spare(kind)) = value
			s.keepSupplied(kind, e)
		}
	}
	s.suppliers = append(s.suppliers, func() { supply(give) })
}

func (s *Server) keepSupplied(kind *schema.Message, e Entity) {
	in := input.Input{Entity: e, ViewTick: float64(s.engine.Snap.Tick)}
	if owner := s.scene.Hierarchy.Owner(e); s.side.hasPlayer(owner) {
		in.Player = owner
	}
	s.inputs.Supply(kind, in, s.engine.Tick)
	if s.engine.Rewinder != nil {
		s.engine.Rewinder.StandIn(in.Player)
	}
}

func (s *Server) supplyInputs() {
	for _, supply := range s.suppliers {
		s.scene.Faults.Guard(supply)
	}
	if len(s.suppliers) > 0 && !s.World.IsLocked() {
		s.engine.Host.Feeder.Relay()
	}
}

// Input is what one entity was told to do in the tick being simulated.
type Input[T any] struct {
	Value  T
	Entity Entity
	Player PlayerID
	// ViewTick is the moment of the world that was on the player's screen, for [Seen] and [Sim.SeenAt].
	ViewTick float64
	source   *input.Input
	sim      *Sim
}

// NextKey returns another key for [Sim.SpawnPredicted] each time: the same ones on the server as on the client.
// Past 4,096 for one input, the tick or the update fails.
func (in Input[T]) NextKey() Key {
	key := in.source.NextKey()
	in.sim.misused(in.source.CheckKeys())
	return key
}

// Inputs visits this tick's inputs of a type, by player.
func Inputs[T any](side Side) iter.Seq[Input[T]] {
	return func(yield func(Input[T]) bool) {
		s := side.sim()
		if kind := inputKind[T](s); kind != nil {
			for i, list := 0, s.inputs.Of(kind); i < len(list); i++ {
				if s.Alive(list[i].Entity) && !yield(typedInput[T](s, &list[i])) {
					return
				}
			}
		}
	}
}

// InputOf returns this tick's input for one entity, if it has one.
func InputOf[T any](side Side, e Entity) (Input[T], bool) {
	if kind := inputKind[T](side.sim()); kind != nil {
		if in := side.sim().inputs.Find(kind, e); in != nil && side.sim().Alive(e) {
			return typedInput[T](side.sim(), in), true
		}
	}
	return Input[T]{}, false
}

func inputKind[T any](s *Sim) *schema.Message {
	kind := s.schema.Inputs.Find(reflect.TypeFor[T]())
	if kind == nil {
		s.misused(unregistered[T]("RegisterInput"))
	}
	return kind
}

func typedInput[T any](s *Sim, in *input.Input) Input[T] {
	return Input[T]{*(*T)(in.Value), in.Entity, in.Player, in.ViewTick, in, s}
}
