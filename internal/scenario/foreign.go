package scenario

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// Foreign is a client in another language. It plays the cases in which no player predicts.
type Foreign interface {
	// Entities returns the attributes of each entity by its name, as a file writes them, but with a player's id for the owner.
	Entities() map[string]map[string]string
	// TakeHeard returns what its callbacks have been told since the last call, as a file writes it.
	TakeHeard() []string
}

// Predicts reports whether a player's client makes spawns or inputs of its own.
func (c *Case) Predicts() bool {
	return slices.ContainsFunc(c.lines, func(l line) bool { return slices.Contains([]string{"predict", "discard", "lose-input"}, l.words[0]) })
}

// seat gives a connection to a foreign client. The Go client, which keeps the player's transcript, gets one that leads nowhere.
func (r *run) seat(conn transport.Conn) (view, transport.Conn) {
	client, err := r.stage.Seat(conn)
	if err != nil {
		r.Fatalf("%v", err)
	}
	_, nowhere := transport.Pipe()
	return foreignView{r, client}, nowhere
}

type foreignView struct {
	r *run
	Foreign
}

func (v foreignView) names(pending bool) []string {
	if pending {
		return nil
	}
	return slices.Collect(maps.Keys(v.Entities()))
}

func (v foreignView) read(name, key string) (string, bool) {
	attributes, found := v.Entities()[name]
	value := cmp.Or(attributes[key], absent)
	switch {
	case key == "at":
		value = v.r.tidyPlace(value)
	case key == "owner" && value != absent:
		value = v.r.letters[sightline.PlayerID(v.r.integer(value, 64))]
	}
	return value, found
}

func (v foreignView) takeHeard() []string { return v.TakeHeard() }
