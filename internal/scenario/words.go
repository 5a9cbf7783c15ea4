package scenario

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// Each of these reads one word, and fails the case if it is wrong.

func (r *run) integer(text string, bits int) int64 {
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil || bits < 64 && (value < 0 || value>>bits != 0) {
		r.Fatalf("want a whole number of up to %d bits, got %q", bits, text)
	}
	return value
}

func (r *run) key(text string) sightline.Key {
	value, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		r.Fatalf("want a key, got %q", text)
	}
	return sightline.Key(value)
}

func (r *run) float(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		r.Fatalf("want a number, got %q", text)
	}
	return value
}

func (r *run) point(text string) spatial.Point {
	axes := strings.Split(text, ",")
	if len(axes) != 2 && len(axes) != 3 {
		r.Fatalf("want X,Y, got %q", text)
	}
	axes = append(axes, "0")
	return spatial.Point{X: r.float(axes[0]), Y: r.float(axes[1]), Height: r.float(axes[2])}
}

func (r *run) choice(text string, choices ...string) int {
	at := slices.Index(choices, text)
	if at < 0 {
		r.Fatalf("want one of %s, got %q", strings.Join(choices, ", "), text)
	}
	return at
}

func (r *run) name(text string) (name Name) {
	if copy(name.Bytes[:], text) < len(text) {
		r.Fatalf("the name %q is longer than %d bytes", text, len(name.Bytes))
	}
	return name
}

func (r *run) prefab(list *settings) (id sightline.PrefabID, given bool) {
	text, given := list.take("prefab")
	if given {
		id = sightline.PrefabID(r.integer(text, 8))
	}
	return id + 1, given
}

// lookUp takes a name that was never given for a slip, unless the line tests just that or its secret was left out.
func lookUp[T any](r *run, known map[string]T, kind, name string) T {
	value, found := known[name]
	if !found && r.checked() && r.line.result != "false" && r.line.result != "error" {
		r.Fatalf("unknown %s %q", kind, name)
	}
	return value
}

func (r *run) entity(name string) sightline.Entity {
	return r.handle(lookUp(r, r.entities, "entity", name))
}

func (r *run) playerID(letter string) sightline.PlayerID {
	if p := lookUp(r, r.players, "player", letter); p != nil {
		return p.ID
	}
	return 0
}

func (r *run) player(letter string) *player {
	if r.players[letter] == nil {
		r.Fatalf("unknown player %q", letter)
	}
	return r.players[letter]
}
