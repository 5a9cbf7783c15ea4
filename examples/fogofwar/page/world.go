package page

import (
	"net/http"
	"strconv"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/spatial"
)

// A world is what the server has in the district of one player's hero. By default that is the whole town.
type world struct {
	// X and Y are the district's corner.
	X       float64  `json:"x"`
	Y       float64  `json:"y"`
	Sprites []sprite `json:"sprites"`
	// Entities counts those in all districts.
	Entities int `json:"entities"`
}

type worldHandler struct{ server *sightline.Server }

func (h worldHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	player, err := strconv.ParseUint(r.URL.Query().Get("player"), 10, 32)
	if err != nil {
		http.Error(w, "player must be a number", http.StatusBadRequest)
		return
	}
	answer := make(chan world, 1)
	h.server.Do(func() { answer <- h.survey(sightline.PlayerID(player)) })
	select {
	case all := <-answer:
		reply(w, all)
	case <-r.Context().Done():
	}
}

func (h worldHandler) survey(player sightline.PlayerID) world {
	sim, district := h.server.Sim, game.Tile{}
	if hero := game.HeroOf(sim, player); !hero.IsZero() {
		district = game.TileAt(game.Place(sim, hero)).District()
	}
	all := world{X: float64(district.Column) * game.TileSize, Y: float64(district.Row) * game.TileSize, Sprites: []sprite{}}
	for e := range sightline.All[game.Look](sim) {
		all.Entities++
		if at := game.Place(sim, e); game.TileAt(at).District() == district {
			s := newSprite(sim, e, spatial.Point{X: at.X, Y: at.Y}, sim.Now())
			s.Hidden = !h.server.Receives(player, e)
			all.Sprites = append(all.Sprites, s)
		}
	}
	return all
}
