// Package delta encodes how components change from tick to tick.
//
// A component is a row of integer words, whatever its types and tags. Each word is predicted to change by as much as
// it did last time, and only the error of that prediction, the residual, is sent. The residuals of one entity in one
// tick are its record. A record is encoded once, and then copied to every player who receives the entity.
//
// The loops that run for every entity or pair have an AVX2 kernel beside their Go version. Both give the same bits.
package delta

import (
	"math"
	"reflect"

	"github.com/sightline/sightline/internal/codec"
)

// groupLanes is the most fields in a group. Three fit a vector or a rotation.
const groupLanes = 3

// Layout divides a component's fields into groups, each of which is loaded and encoded at once.
type Layout struct {
	Plan   *codec.Plan
	groups []group
	fields int
}

// A source says how a group's fields lie in the game's component.
type source uintptr

const (
	exactSource source = iota // integers, bools, and the bits of floats
	float32Source
	float64Source
	quaternion32Source
	quaternion64Source
)

// lanes is one AVX2 register. Those past a group's fields are padding.
type lanes = [4]uint64

// A group is consecutive fields with one source.
type group struct {
	// Words wrap round: each is base plus some bits under mask. half is the middle of that range.
	mask, base, half lanes
	// A word outside these is left to the plan, which clamps it and reports it.
	lowest, highest [4]int64
	stepsPerUnit    [4]float64
	offsets         [4]uintptr

	codes        *shortCode // the table for this many lanes
	first, count int        // of its fields
	source       source

	decoded      *decodedTable
	steps, words uint32 // where its own begin in a row
	wraps        bool   // before 64 bits, in some lane
}

// NewLayout compiles a plan.
func NewLayout(plan *codec.Plan) *Layout {
	l := &Layout{Plan: plan, fields: len(plan.Fields)}
	for i := range plan.Fields {
		field, last := &plan.Fields[i], len(l.groups)-1
		if last < 0 || l.groups[last].count == groupLanes || l.groups[last].source != sourceOf(field) {
			l.groups = append(l.groups, l.newGroup(i, field))
		}
		l.groups[len(l.groups)-1].add(field)
	}
	return l
}

func sourceOf(f *codec.Field) source {
	narrow := f.Kind == reflect.Float32
	switch {
	case !f.Quantized():
		return exactSource
	case f.Quaternion != nil && narrow:
		return quaternion32Source
	case f.Quaternion != nil:
		return quaternion64Source
	case narrow:
		return float32Source
	}
	return float64Source
}

func (l *Layout) newGroup(first int, f *codec.Field) group {
	g := group{first: first, source: sourceOf(f), steps: uint32(1 + first), words: uint32(1 + l.fields + first)}
	for lane := range g.offsets {
		g.offsets[lane], g.lowest[lane], g.highest[lane] = f.Offset, math.MinInt64, math.MaxInt64
	}
	if f.Quaternion != nil {
		g.offsets = f.Quaternion.Offsets
	}
	return g
}

// narrowBits has the kinds whose words wrap before 64 bits, on every platform.
var narrowBits = map[reflect.Kind]uint{
	reflect.Bool: 8, reflect.Int8: 8, reflect.Uint8: 8, reflect.Int16: 16, reflect.Uint16: 16,
	reflect.Int32: 32, reflect.Uint32: 32, reflect.Float32: 32,
}

func (g *group) add(f *codec.Field) {
	// The kernel's rounding is exact up to this many steps.
	const mostRounded = 1 << 50
	lane := g.count
	g.count++
	g.codes, g.decoded = &shortCodes[g.count][0], &decodedCodes[lane]
	g.offsets[lane], g.stepsPerUnit[lane], g.mask[lane] = f.Offset, f.StepsPerUnit, math.MaxUint64
	if f.Bounded {
		g.lowest[lane], g.highest[lane] = max(f.Lowest, -mostRounded), min(f.Highest, mostRounded)
	}
	if f.Quantized() { // an end that lies between two steps has a word of its own, which rounding does not give
		const slip = 1e-3
		if steps := f.Min * f.StepsPerUnit; math.Abs(steps-float64(f.Lowest)) > slip {
			g.lowest[lane] = max(g.lowest[lane], int64(math.Ceil(steps))+1)
		}
		if steps := f.Max * f.StepsPerUnit; math.Abs(steps-float64(f.Highest)) > slip {
			g.highest[lane] = min(g.highest[lane], int64(math.Floor(steps))-1)
		}
	}
	if bits := narrowBits[f.Kind]; f.Wraps {
		g.mask[lane], g.base[lane] = 1<<f.Width-1, uint64(f.Lowest)
		g.lowest[lane], g.highest[lane] = -math.MaxInt32+1, math.MaxInt32-1
	} else if bits != 0 && !f.Quantized() {
		g.mask[lane] = 1<<bits - 1
		if f.Signed {
			g.base[lane] = math.MaxUint64 << (bits - 1)
		}
	}
	g.half[lane] = g.mask[lane]>>1 + 1
	g.wraps = g.wraps || g.mask[lane] != math.MaxUint64
}

// Row is one component of one entity: the tick at which it last changed, each field's step in that change, a word
// for each field, and then whatever its owner keeps there.
type Row []uint64

// RowWidth counts the words of a row, without its owner's.
func (l *Layout) RowWidth() int { return 1 + 2*l.fields }

// ChangedAt is 0 for a row that has not changed.
func (r Row) ChangedAt() uint64 { return r[0] }

// Stamp sets ChangedAt.
func (r Row) Stamp(tick uint64) { r[0] = tick }

// Words returns a row's word for each field.
func (l *Layout) Words(r Row) []uint64 { return r[1+l.fields:][:l.fields] }

// Steps returns by how much each word changed at ChangedAt.
func (l *Layout) Steps(r Row) []uint64 { return r[1:][:l.fields] }
