package modeltest

import (
	"fmt"
	"reflect"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// unitsPerMetre is a power of two, so that every place is exact even as a float32.
const unitsPerMetre = 16

// pose is what a position's number stands for: a place on the ground in units, and the number that builds the
// height and the rest of a wide transform.
type pose struct{ x, y, phase int }

const poseBits = 20

func poseOf(n int64) pose {
	const mask = 1<<poseBits - 1
	return pose{int(n & mask), int(n >> poseBits & mask), int(n >> (2 * poseBits))}
}

func (p pose) number() int64 {
	return int64(p.x) | int64(p.y)<<poseBits | int64(p.phase)<<(2*poseBits)
}

// ground says where a game's map lies.
type ground struct{ origin float64 }

func (g ground) metres(units int) float64 { return g.origin + float64(units)/unitsPerMetre }

// mostMetres is more than any map's side, or any height.
const mostMetres = 256

// axes returns the two along the ground and then the height, with no tags and no tolerance.
func (d designer) axes(g ground, float reflect.Type) []namedField {
	height := d.curve()
	axis := func(name string, units func(pose) int) namedField {
		return namedField{name, field{typ: float, set: func(to reflect.Value, n int64) { to.SetFloat(g.metres(units(poseOf(n)))) }}}
	}
	return []namedField{
		axis("X", func(p pose) int { return p.x }),
		axis("Y", func(p pose) int { return p.y }),
		axis("Z", func(p pose) int { return int(fold(height(int64(p.phase)), mostMetres*unitsPerMetre)) }),
	}
}

// builtInPosition is the one shape whose changes a client can listen for.
func (d designer) builtInPosition(g ground) kind {
	step := anyOf(d, 0, anyOf(d, steps...), anyOf(d, steps...))
	var fields []field
	for _, axis := range d.axes(g, reflect.TypeFor[float64]()) {
		axis.agrees = within(step)
		fields = append(fields, axis.field)
	}
	k := newShape(reflect.TypeFor[sightline.Position](), fields).kind("Position", audience.Everyone)
	k.listen = kindOf[sightline.Position](audience.Everyone).listen
	k.register = func(s *sightline.Schema) { sightline.Precision(step)(s) }
	k.write = func(s *sightline.Server, e entity, value int64, _ entity) {
		var at sightline.Position
		k.shape.build(reflect.ValueOf(&at).Elem(), value)
		sightline.Set(s, e, at)
	}
	k.remove = func(s *sightline.Server, e entity) { sightline.Remove[sightline.Position](s, e) }
	return k
}

// transform has two or three axes, and up to so many other fields. The axes are exact, or share the schema's
// precision, or have tags of their own.
func (d designer) transform(g ground, mostOthers int) kind {
	named := d.axes(g, anyOf(d, floatTypes...))[:anyOf(d, 2, 3, 3)]
	precision, tagged := anyOf(d, 0, anyOf(d, steps...)), d.IntN(2) == 0
	var paths []string
	for i := range named {
		step := precision
		if precision == 0 && tagged {
			step = anyOf(d, steps...)
			named[i].tag = fmt.Sprint("step=", step, anyOf(d, "", fmt.Sprintf(",min=%v,max=%v", g.origin-2, g.origin+mostMetres+2)))
		}
		named[i].agrees, paths = within(step), append(paths, named[i].name)
	}
	if mostOthers > 0 {
		for _, other := range d.fields("T", mostOthers) {
			set := other.set
			other.set = func(to reflect.Value, n int64) { set(to, int64(poseOf(n).phase)) }
			named = append(named, other)
		}
	}
	k := d.shuffled(named).kind("transform", audience.Everyone)
	k.register = func(s *sightline.Schema) {
		transform := &draftOf(s).Transform
		transform.Type, transform.Axes, transform.Precision = k.shape.typ, paths, precision
	}
	return k
}
