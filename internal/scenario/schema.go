package scenario

import (
	"bytes"
	"strconv"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// The types that scenarios replicate.
type (
	// Name is how the runner knows an entity on a client.
	Name struct{ Bytes [64]byte }
	// HP is for Everyone.
	HP int64
	// Ammo is for the Owner.
	Ammo int64
	// Plan is for the Team.
	Plan int64
	// Brain is for the Server.
	Brain int64
	// Loot is for those on the list and within reach.
	Loot int64
	// Note is for those on the list, as of the last marking.
	Note int64
	// Link refers to an entity.
	Link struct{ To sightline.Entity }
	// Event is what emit sends.
	Event struct{ Name string }
	// Nudge is the input that lose-input loses.
	Nudge struct{ Pressed bool }
)

const prefabs = 256

func (n *Name) String() string { return string(bytes.TrimRight(n.Bytes[:], "\x00")) }

// A number is one of the six number components.
type number struct {
	register func(*sightline.Schema)
	attribute
	onCleared func(*sightline.Client, func(sightline.Entity))
}

func numberOf[T ~int64](to audience.Audience) number {
	return number{
		func(s *sightline.Schema) { sightline.Replicate[T](s, to) },
		component(
			func(r *run, text string) T { return T(r.integer(text, 64)) },
			func(_ *run, _ sightline.Side, value *T) string { return strconv.FormatInt(int64(*value), 10) }),
		sightline.OnCleared[T],
	}
}

var numbers = map[string]number{
	"hp": numberOf[HP](audience.Everyone), "ammo": numberOf[Ammo](audience.Owner), "plan": numberOf[Plan](audience.Team),
	"brain": numberOf[Brain](audience.Server), "loot": numberOf[Loot](audience.Custom), "note": numberOf[Note](audience.Custom),
}

// Schema returns the schema that scenarios run with.
func Schema() *sightline.Schema {
	s := sightline.NewSchema()
	sightline.Replicate[Name](s)
	sightline.Replicate[Link](s)
	for _, n := range numbers {
		n.register(s)
	}
	sightline.RegisterEvent[Event](s)
	sightline.RegisterInput[Nudge](s)
	for i := range prefabs {
		s.Prefab(strconv.Itoa(i))
	}
	return s
}
