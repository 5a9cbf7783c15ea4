package inspect

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/moment"
	"github.com/sightline/sightline/spatial"
)

// request is what the page is looking at.
type request struct {
	moment.Question
	room string
	// run is that of the world or the replay that the page has been showing, or 0.
	run uint64
	// moment is the number of a frozen one, or the tick of a replay. frozenAt is the newest that the page can step to.
	moment, frozenAt uint64
	replay           bool
}

func parseRequest(query url.Values) (r request, err error) {
	number := func(name string, bits int) uint64 {
		value, problem := strconv.ParseUint(query.Get(name), 10, bits)
		if problem != nil && query.Has(name) {
			err = fmt.Errorf("%s must be a whole number from 0, of %d bits", name, bits)
		}
		return value
	}
	r.Question = moment.Question{
		Player: sightline.PlayerID(number("player", 32)), Layer: spatial.Layer(number("layer", 32)), Entity: moment.Name(number("entity", 64)),
		Blocks: query.Has("blocks"), WallsVersion: query.Get("walls"),
	}
	r.room, r.replay = query.Get("room"), query.Has("replay")
	r.run, r.moment, r.frozenAt = number("run", 64), number("moment", 64), number("frozen", 64)
	return r, err
}
