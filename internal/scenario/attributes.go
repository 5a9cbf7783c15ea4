package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

const absent = "-"

// An attribute is written on the server, and read on a client.
type attribute struct {
	set  func(r *run, e sightline.Entity, text string) // nil for one that only a spawn can have
	read func(r *run, side sightline.Side, e sightline.Entity) string
}

func component[T any](parse func(*run, string) T, format func(*run, sightline.Side, *T) string) attribute {
	return attribute{
		set: func(r *run, e sightline.Entity, text string) {
			if text == absent {
				sightline.Remove[T](r.game, e)
			} else {
				sightline.Set(r.game, e, parse(r, text))
			}
		},
		read: func(r *run, side sightline.Side, e sightline.Entity) string {
			if value := sightline.Get[T](side, e); value != nil {
				return format(r, side, value)
			}
			return absent
		},
	}
}

func printed[T any](_ *run, _ sightline.Side, value *T) string { return fmt.Sprint(*value) }

func formatPlace(x, y, z float64) string {
	return strings.TrimSuffix(fmt.Sprintf("%v,%v,%v", x, y, z), ",0")
}

func nameOf(side sightline.Side, e sightline.Entity) string {
	if name := sightline.Get[Name](side, e); name != nil {
		return name.String()
	}
	if !e.IsZero() {
		return "a dead or nameless entity"
	}
	return absent
}

var attributes = map[string]attribute{
	"at": component(
		func(r *run, text string) sightline.Position {
			at := r.point(text)
			return sightline.Position{X: at.X, Y: at.Y, Z: at.Height}
		},
		func(_ *run, _ sightline.Side, at *sightline.Position) string { return formatPlace(at.X, at.Y, at.Z) }),
	"layer": component(func(r *run, text string) sightline.Layer {
		return sightline.Layer{ID: spatial.Layer(r.integer(text, 32))}
	}, printed),
	"sight": component(func(r *run, text string) sightline.Sight { return sightline.Sight{Radius: r.float(text)} }, printed),
	"scope": component(func(r *run, text string) sightline.Scope {
		return sightline.ScopeEveryone + sightline.Scope(r.choice(text, "everyone", "sight", "team", "listed"))
	}, printed),
	"owner": component(
		func(r *run, text string) sightline.Owner { return sightline.Owner{Player: r.playerID(text)} },
		func(r *run, _ sightline.Side, owner *sightline.Owner) string { return r.letters[owner.Player] }),
	"link": component(
		func(r *run, text string) Link { return Link{r.entity(text)} },
		func(_ *run, side sightline.Side, link *Link) string { return nameOf(side, link.To) }),
	"prefab": {read: func(_ *run, side sightline.Side, e sightline.Entity) string {
		if prefab := sightline.Get[sightline.Prefab](side, e); prefab != nil {
			return strconv.Itoa(int(prefab.ID) - 1)
		}
		return "0"
	}},
}

func (r *run) attribute(key string) attribute {
	if n, found := numbers[key]; found {
		return n.attribute
	}
	a, found := attributes[key]
	if !found {
		r.Fatalf("unknown attribute %q", key)
	}
	return a
}

// settings are a line's ATTR words, in order.
type settings []setting

type setting struct{ key, value string }

func (r *run) settings(words []string) (list settings) {
	for _, word := range words {
		key, value, found := strings.Cut(word, "=")
		if !found || value == "" {
			r.Fatalf("want NAME=VALUE, got %q", word)
		}
		list = append(list, setting{key, value})
	}
	return list
}

func (list *settings) take(key string) (value string, found bool) {
	at := slices.IndexFunc(*list, func(s setting) bool { return s.key == key })
	if at < 0 {
		return "", false
	}
	value = (*list)[at].value
	*list = slices.Delete(*list, at, at+1)
	return value, true
}

// set attaches first, since that alone can fail, and a failure must change nothing.
func (r *run) set(e sightline.Entity, list settings) error {
	if !r.game.Alive(e) {
		return errors.New("the entity is gone")
	}
	if under, found := list.take("under"); found {
		var parent sightline.Entity
		if under != absent {
			parent = r.entity(under)
		}
		if err := r.game.Attach(e, parent); err != nil {
			return err
		}
	}
	for _, s := range list {
		set := r.attribute(s.key).set
		if set == nil {
			r.Fatalf("%s can only be given to spawn", s.key)
		}
		set(r, e, s.value)
	}
	return nil
}

func (r *run) read(c *sightline.Client, e sightline.Entity, key string) string {
	switch root := c.Root(e); {
	case key == "under":
		return nameOf(c, c.Parent(e))
	case key == "in" && root == e:
		return absent
	case key == "in":
		return nameOf(c, root)
	}
	return r.attribute(key).read(r, c, e)
}
