package modeltest

import (
	"encoding/binary"
	"errors"
	"reflect"
	"strconv"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

type entity = sightline.Entity

// Label names an entity on both sides. Every other type is built from one number and at most one reference, so that the
// model can treat them all alike.
type (
	Label  struct{ N label }
	Health struct {
		N int32 `sightline:"min=0,max=1000000"`
	}
	Wide struct {
		N     int64
		Parts [12]int16
		Share float32
		Odd   bool
	}
	Target struct {
		N   uint32
		Ref entity
	}
	Marked struct{ N int64 }
	Packed struct{ N int64 }
	Ammo   struct{ N int64 }
	Orders Target
	Notes  struct{ N int64 }
	Loot   Target
	Sign   struct {
		Text string
		Ref  *entity
	}
	Bag struct {
		N      int64
		Items  []Item
		Counts map[string]int64
		Ref    entity
	}
	Item struct {
		Name  string
		Count uint16
	}
)

// A kind is one replicated type.
type kind struct {
	name     string
	audience audience.Audience
	refers   bool
	// chunked types are sent as bytes, and may arrive after their entity.
	chunked bool
	rule    ruleSettings
	// shape is set for a random type, which has no read, and mostly no listen.
	shape *shape

	register func(*sightline.Schema)
	setRule  func(*sightline.Server, audience.Rule, ...audience.Option) error
	listen   func(c *sightline.Client, changed, cleared func(entity))
	write    func(s *sightline.Server, e entity, value int64, ref entity)
	remove   func(s *sightline.Server, e entity)
	read     func(c *sightline.Client, e entity) (value int64, ref entity, present bool)
}

type ruleSettings struct{ reach, refresh, cap int }

const (
	position  = 0
	kindCount = 15
	// corrupt is read from a value that no number builds.
	corrupt = -1
)

// randomKinds draws a game's types: its position, then the fixed kinds, and then three random components.
func (d designer) randomKinds(g ground, mostFields int) [kindCount]kind {
	at := d.builtInPosition(g)
	if d.IntN(5) > 0 {
		at = d.transform(g, anyOf(d, 0, mostFields, mostFields))
	}
	kinds := append([]kind{at}, fixedKinds...)
	for i, to := range []audience.Audience{audience.Everyone, audience.Everyone, anyOf(d, audience.Everyone, audience.Owner, audience.Team)} {
		name := string(rune('A' + i))
		kinds = append(kinds, d.shuffled(d.fields(name, mostFields)).kind("component "+name, to))
	}
	return [kindCount]kind(kinds)
}

var fixedKinds = []kind{
	component(audience.Everyone, func(n int64, _ entity) Health { return Health{int32(n)} },
		func(v Health) (int64, entity) { return int64(v.N), entity{} }),
	component(audience.Everyone, wideOf, func(v Wide) (int64, entity) { return v.N, entity{} }),
	targeting[Target](audience.Everyone, ruleSettings{}),
	marked(counter[Marked](audience.Everyone, sightline.Manual)),
	sentAsValue(counter[Packed](audience.Everyone, sightline.Functions(writePacked, readPacked))),
	counter[Ammo](audience.Owner),
	targeting[Orders](audience.Team, ruleSettings{}),
	counter[Notes](audience.Server),
	targeting[Loot](audience.Custom, ruleSettings{reach: 25, refresh: 7}),
	stored(audience.Everyone, ruleSettings{}, signOf, readSign),
	stored(audience.Custom, ruleSettings{cap: 2}, bagOf, func(v Bag) (int64, entity) { return v.N, v.Ref }),
}

func wideOf(n int64, _ entity) Wide {
	wide := Wide{N: n, Share: float32(n/5) / 3, Odd: n%2 == 1}
	wide.Parts[n%12] = int16(-n)
	return wide
}

func signOf(n int64, ref entity) Sign { return Sign{strconv.FormatInt(n, 10), &ref} }

func readSign(sign Sign) (int64, entity) {
	n, err := strconv.ParseInt(sign.Text, 10, 64)
	if err != nil || sign.Ref == nil {
		return corrupt, entity{}
	}
	return n, *sign.Ref
}

// bagOf gives neighbouring numbers similar bags. That of a number in the millions is larger than a packet.
func bagOf(n int64, ref entity) Bag {
	bag := Bag{N: n, Ref: ref, Items: make([]Item, 1+n/4096+n/8%3), Counts: map[string]int64{"a": n / 16, "b": 1}}
	for i := range bag.Items {
		bag.Items[i] = Item{strconv.Itoa(i * i), uint16(i)}
	}
	bag.Items[int(n)%len(bag.Items)].Count = uint16(n)
	return bag
}

func writePacked(to []byte, value, base *Packed) []byte {
	if base == nil {
		return binary.LittleEndian.AppendUint64(to, uint64(value.N))
	}
	return binary.AppendVarint(to, value.N-base.N)
}

func readPacked(from []byte, value *Packed, full bool) error {
	if full {
		_, err := binary.Decode(from, binary.LittleEndian, &value.N)
		return err
	}
	difference, used := binary.Varint(from)
	value.N += difference
	if used != len(from) {
		return errors.New("it is no varint")
	}
	return nil
}

func counter[T ~struct{ N int64 }](to audience.Audience, options ...sightline.ReplicateOption) kind {
	return component(to, func(n int64, _ entity) T { return T{n} },
		func(v T) (int64, entity) { return Ammo(v).N, entity{} }, options...)
}

func targeting[T Target | Orders | Loot](to audience.Audience, rule ruleSettings) kind {
	k := component(to, func(n int64, ref entity) T { return T{uint32(n), ref} },
		func(v T) (int64, entity) { return int64(Target(v).N), Target(v).Ref })
	k.refers, k.rule = true, rule
	return k
}

func sentAsValue(k kind) kind {
	k.chunked = true
	return k
}

func marked(k kind) kind {
	write := k.write
	k.write = func(s *sightline.Server, e entity, value int64, ref entity) {
		write(s, e, value, ref)
		sightline.MarkChanged[Marked](s, e)
	}
	return k
}

func kindOf[T any](to audience.Audience) kind {
	return kind{
		name: reflect.TypeFor[T]().Name(), audience: to, setRule: sightline.SetRule[T],
		listen: func(c *sightline.Client, changed, cleared func(entity)) {
			sightline.OnChanged[T](c, changed)
			sightline.OnCleared[T](c, cleared)
		},
	}
}

func component[T comparable](to audience.Audience, build func(int64, entity) T, parse func(T) (int64, entity), options ...sightline.ReplicateOption) kind {
	k := kindOf[T](to)
	k.register = func(s *sightline.Schema) { sightline.Replicate[T](s, append(options, to)...) }
	k.write = func(s *sightline.Server, e entity, value int64, ref entity) { sightline.Set(s, e, build(value, ref)) }
	k.remove = func(s *sightline.Server, e entity) { sightline.Remove[T](s, e) }
	k.read = func(c *sightline.Client, e entity) (value int64, ref entity, present bool) {
		held := sightline.Get[T](c, e)
		if held == nil {
			return 0, ref, false
		}
		value, ref = parse(*held)
		if build(value, ref) != *held {
			value = corrupt
		}
		return value, ref, true
	}
	return k
}

func stored[T any](to audience.Audience, rule ruleSettings, build func(int64, entity) T, parse func(T) (int64, entity)) kind {
	k := kindOf[T](to)
	k.chunked, k.refers, k.rule = true, true, rule
	k.register = func(s *sightline.Schema) { sightline.ReplicateStored[T](s, to) }
	k.write = func(s *sightline.Server, e entity, value int64, ref entity) {
		var err error
		if store := sightline.StoreOf[T](s); value%2 == 0 {
			err = store.Set(e, build(value, ref))
		} else {
			err = store.Edit(e, func(kept *T) { *kept = build(value, ref) })
		}
		if err != nil {
			panic(err)
		}
	}
	k.remove = func(s *sightline.Server, e entity) { sightline.StoreOf[T](s).Remove(e) }
	k.read = func(c *sightline.Client, e entity) (value int64, ref entity, present bool) {
		held, present := sightline.StoreOf[T](c).Get(e)
		if !present {
			return 0, ref, false
		}
		value, ref = parse(held)
		if !reflect.DeepEqual(build(value, ref), held) {
			value = corrupt
		}
		return value, ref, true
	}
	return k
}

// The messages.
type (
	Happening struct {
		Serial int
		Refs   []entity
	}
	Spark   Happening
	Command struct {
		Serial int
		Target entity
		Label  label
	}
)

func newSchema(kinds []kind) *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.Replicate[Label](schema)
	for _, k := range kinds {
		k.register(schema)
	}
	sightline.RegisterEvent[Happening](schema)
	sightline.RegisterUnreliableEvent[Spark](schema)
	sightline.RegisterCommand[Command](schema)
	return schema
}
