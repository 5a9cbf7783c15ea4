package page

import (
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// A button is lit unless it has an obstacle, which the page shows when it is pressed.
type button struct {
	Label    string `json:"label"`
	Obstacle string `json:"obstacle,omitempty"`
}

// A choice is what the use button stands for. A press brings it back, so that it means what the person saw.
type choice struct {
	Action  game.Action `json:"action"`
	Target  uint64      `json:"target"`
	Doorway game.Tile   `json:"doorway"`
}

var verbs = map[game.Action]string{
	game.NoAction: "Use", game.OpenDoor: "Open", game.ShutDoor: "Shut", game.OpenCrate: "Open",
	game.Take: "Take", game.Board: "Board", game.GetOff: "Get off",
}

// buttons returns them by their ids in the page. A replay has no use for the flare's.
func (t *tab) buttons() (map[string]button, choice) {
	if t.remote != nil {
		pause := button{Label: "Pause"}
		if t.remote.paused {
			pause.Label = "Play"
		}
		return map[string]button{"bomb": pause, "use": {Label: "Next"}}, choice{}
	}
	offer, flare := game.OfferTo(t.Sim, t.hero), button{Label: "Flare"}
	if inventory, _ := sightline.StoreOf[game.Inventory](t).Get(t.hero); !slices.Contains(inventory.Items, game.ItemFlare) {
		flare.Obstacle = game.NoFlare.String()
	}
	return map[string]button{
		"use":   {verbs[offer.Action], offer.Obstacle.String()},
		"bomb":  {"Bomb", game.ObstacleToBombing(t.Sim, t.hero).String()},
		"flare": flare,
	}, choice{offer.Action, idOf(offer.Target), offer.Doorway}
}

// command has no target if the client has lost that meanwhile, and the server then refuses it.
func (t *tab) command(c choice) game.Use {
	use := game.Use{Action: c.Action, Doorway: c.Doorway}
	for e := range sightline.All[game.Look](t) {
		if idOf(e) == c.Target {
			use.Target = e
		}
	}
	return use
}
