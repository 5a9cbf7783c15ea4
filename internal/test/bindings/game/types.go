// Package game has every kind of field and of call, beside the scenarios' types, so that one build serves all tests.
package game

import (
	"math"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/scenario"
	"github.com/sightline/sightline/systems/audience"
)

// The game's types.
type (
	// Mood is a named number.
	Mood uint8
	// Vec is a nested struct.
	Vec struct{ X, Y float32 }
	// Marker holds nothing.
	Marker struct{}
	// Plain has each kind of field that a component may have.
	Plain struct {
		Flag        bool
		I8          int8
		U8          uint8
		I16         int16
		U16         uint16
		I32         int32
		U32         uint32
		I64         int64
		U64         uint64
		Int         int
		F32         float32
		F64, Signed float64
		Mood        Mood
		Target      sightline.Entity
		Digest      [3]byte
		Corners     [2]Vec
		Nothing     Marker
		Inner       struct{ Plain int16 }
		ServerOnly  int32 `sightline:"-"`
	}
	// Rich has each kind that only a stored value or a message may have.
	Rich struct {
		Text    string
		Texts   []string
		Blob    []byte
		Scores  map[string]int64
		Friends []sightline.Entity
		Marks   map[Mood]Marker
		Pair    [2]string
		Maybe   *Vec
		Next    *Rich
	}
	// Tangle has what other languages can fill in ways that Go cannot: with equal keys, and with itself.
	Tangle struct {
		ByName  map[struct{ Name string }]bool
		ByPair  map[[2]string]bool
		ByFloat map[float32]bool
		List    []Tangle
		Table   map[bool]Tangle
	}
	// Map has a name that both languages use.
	Map struct{ Map uint8 }
	// Echo is a command. The server answers with an Echoed.
	Echo struct {
		Plain Plain
		Rich  Rich
	}
	// Echoed says whether the command was the sample.
	Echoed struct {
		Echo Echo
		Same bool
	}
	// Order is a command that has the server do something to the sender.
	Order struct {
		What string `sightline:"maxlen=16"`
		Key  sightline.Key
	}
	// Walk is an input. With Crash, the client's system follows a nil pointer.
	Walk struct {
		Step  int8
		Crash bool
	}
)

// The prefabs follow the scenarios'.
var rocket = Schema().Prefab("big rocket")

// Schema returns the game's.
func Schema() *sightline.Schema { return Extend(scenario.Schema()) }

// Extend adds the game's own types to the scenarios'.
func Extend(s *sightline.Schema) *sightline.Schema {
	sightline.Replicate[Plain](s)
	sightline.Replicate[Marker](s)
	sightline.Replicate[Map](s)
	sightline.Replicate[Vec](s, audience.Owner)
	sightline.ReplicateStored[Rich](s)
	sightline.RegisterCommand[Echo](s)
	sightline.RegisterCommand[Order](s)
	sightline.RegisterCommand[Tangle](s)
	sightline.RegisterEvent[Echoed](s)
	sightline.RegisterInput[Walk](s)
	s.Prefab("big rocket")
	return s
}

// sample is written out again in each language.
func sample(target sightline.Entity) Echo {
	return Echo{
		Plain{
			Flag: true, I8: math.MinInt8, U8: math.MaxUint8, I16: math.MinInt16, U16: math.MaxUint16, I32: math.MinInt32, U32: math.MaxUint32,
			I64: math.MinInt64 + 1, U64: math.MaxUint64, Int: 1<<31 - 1, F32: 0.1, F64: math.SmallestNonzeroFloat64, Signed: math.Copysign(0, -1),
			Mood: 7, Target: target, Digest: [3]byte{1, 0, 255}, Corners: [2]Vec{{1, 2}, {-3, math.MaxFloat32}}, Inner: struct{ Plain int16 }{-2},
		},
		Rich{
			Text: "\ufeffa\x00é世界\U0001F469\u200d\U0001F680\U0010FFFF", Texts: []string{"", "x"}, Blob: []byte{0, 128, 255},
			Scores: map[string]int64{"ü": 1<<53 + 1, "": -1}, Friends: []sightline.Entity{{}, target}, Marks: map[Mood]Marker{4: {}},
			Pair: [2]string{"l", "r"}, Maybe: &Vec{5, 6}, Next: &Rich{Text: "inner"},
		},
	}
}
