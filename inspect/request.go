package inspect

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// request is what the page is looking at.
type request struct {
	player sightline.PlayerID
	layer  spatial.Layer
	entity sightline.Entity
	blocks bool
	// walls is the version of those that the page has, on this layer.
	walls string
}

func parseRequest(query url.Values) (request, error) {
	r := request{blocks: query.Has("blocks"), walls: query.Get("walls")}
	var id, generation uint32
	for name, into := range map[string]*uint32{
		"player": (*uint32)(&r.player), "layer": (*uint32)(&r.layer), "entity": &id, "generation": &generation,
	} {
		number, err := strconv.ParseUint(query.Get(name), 10, 32)
		if err != nil && query.Has(name) {
			return r, fmt.Errorf("%s must be a whole number from 0, of 32 bits", name)
		}
		*into = uint32(number)
	}
	return r, r.entity.UnmarshalJSON(fmt.Appendf(nil, "[%d,%d]", id, generation)) // arche has no other way to make one
}
