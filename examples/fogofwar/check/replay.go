package check

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/replay"
)

// seeksPerPlayer is how many random ticks of each view are sought.
const seeksPerPlayer = 20

// ReplayChecker checks each player's view of a replay against what brute force makes of its whole world.
type ReplayChecker struct {
	*Checker
	// Seeks counts those that were checked.
	Seeks int

	world *replay.Playback
	views []*view
}

type view struct {
	*replay.Playback
	// samples has what it held at the ticks that will be sought, in the order of sought.
	samples map[uint64]map[fact]int
	sought  []uint64
}

// NewReplayChecker opens the whole world and each view.
func NewReplayChecker(file *replay.File, seed uint64) (*ReplayChecker, error) {
	world, err := file.Play(sightline.NewWorld(), game.Schema(), replay.World())
	if err != nil {
		return nil, err
	}
	c, random := &ReplayChecker{Checker: New(game.Town{}), world: world}, rand.New(rand.NewPCG(seed, 0))
	for _, player := range file.Players() {
		playback, err := file.Play(sightline.NewWorld(), game.Schema(), replay.As(player.ID))
		if err != nil {
			return nil, err
		}
		v := &view{Playback: playback, samples: map[uint64]map[fact]int{}}
		for range seeksPerPlayer {
			tick := file.First() + random.Uint64N(file.Last()-file.First()+1)
			v.samples[tick], v.sought = nil, append(v.sought, tick)
		}
		c.views = append(c.views, v)
	}
	return c, nil
}

// Done reports that every tick has been checked.
func (c *ReplayChecker) Done() bool { return c.world.AtEnd() }

// Step checks the next tick.
func (c *ReplayChecker) Step() error {
	err := c.world.Update()
	stats := sightline.Stats{Tick: c.world.Tick()}
	for _, v := range c.views {
		err = errors.Join(err, v.Update())
		stats.Players = append(stats.Players, sightline.PlayerStats{Player: v.Client.Player()})
	}
	if err != nil {
		return err
	}
	for _, town := range sightline.All[game.Town](c.world.Client) {
		c.town = *town
	}
	c.guessOpeners()
	c.Record(c.world.Client.Sim, stats)
	for _, v := range c.views {
		if l := c.players[v.Client.Player()]; l != nil && l.answers[stats.Tick].facts != nil {
			c.Compare(v.Client)
		} else if len(v.facts()) > 0 {
			c.mismatch(v.Client.Player(), stats.Tick, "holds something", "they have no hero in the game")
		}
		if _, wanted := v.samples[stats.Tick]; wanted {
			v.samples[stats.Tick] = v.facts()
		}
	}
	return nil
}

// guessOpeners takes whoever holds a crate's loot to have opened it. Only the server knew who had, so a replay's loot is
// checked for its contents and its distance alone.
func (c *ReplayChecker) guessOpeners() {
	openers := map[sightline.Position][]sightline.PlayerID{}
	for _, v := range c.views {
		for e := range sightline.All[game.Crate](v.Client) {
			if place := game.Place(v.Client.Sim, e); stored[game.Loot](v.Client.Sim, e) != "" {
				openers[place] = append(openers[place], v.Client.Player())
			}
		}
	}
	world := c.world.Client
	for e := range sightline.All[game.Crate](world) {
		_ = sightline.StoreOf[game.Openers](world).Set(e, game.Openers{Players: openers[game.Place(world.Sim, e)]}) // e is alive
	}
}

func (v *view) facts() map[fact]int {
	facts := map[fact]int{}
	for e := range sightline.All[sightline.Position](v.Client) {
		facts[describe(v.Client.Sim, e)]++
	}
	return facts
}

// Seek comes last. After each seek, a view must hold just what it did when it was checked at that tick.
func (c *ReplayChecker) Seek() error {
	for _, v := range c.views {
		for _, tick := range v.sought {
			if err := errors.Join(v.Seek(tick), v.Update()); err != nil {
				return err
			}
			c.Seeks++
			if held, want := v.facts(), v.samples[tick]; !maps.Equal(held, want) {
				c.mismatch(v.Client.Player(), tick, "differs after a seek", fmt.Sprintf("it holds %d facts, and held %d", len(held), len(want)))
			}
		}
	}
	return nil
}
