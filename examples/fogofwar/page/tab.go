package page

import (
	"errors"
	"sync"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/examples/fogofwar/lag"
)

// A wish is what a tab sends whenever a key, the stick or a slider changes. Bomb, Use and Flare are single presses.
type wish struct {
	X, Y             int8
	Bomb, Use, Flare bool
	Choice           choice // with Use
	Latency          uint16 // in milliseconds
	Loss             float64
}

// A tab is one person's client.
type tab struct {
	*sightline.Client
	conn        *lag.Conn
	remote      *remote // nil unless it watches a replay, which has no conn
	hero        sightline.Entity
	controls    game.Controls
	events      []event // since the last view
	frames      uint64
	silentTicks int // since frames last grew

	mu   sync.Mutex
	wish wish
}

// An event is a bomb that went off, a knockout, or a notice of why a press did nothing.
type event struct {
	Boom       *sightline.Position `json:"boom,omitempty"`
	Seen       bool                `json:"seen,omitempty"`
	KnockedOut *game.KnockedOut    `json:"knockedOut,omitempty"`
	Notice     string              `json:"notice,omitempty"`
}

const maxEvents = 64

func newTab(conn *lag.Conn, options ...sightline.ClientOption) (*tab, error) {
	client, err := sightline.NewClient(sightline.NewWorld(), game.Schema(), conn, options...)
	if err != nil {
		return nil, err
	}
	t := tabOf(client)
	t.conn = conn
	return t, nil
}

func tabOf(client *sightline.Client) *tab {
	t := &tab{Client: client}
	game.SetupClient(client, func(sightline.Entity) game.Controls {
		controls := t.controls
		t.controls.Bomb = false
		return controls
	})
	sightline.OnEvent(client, func(boom game.Boom) { t.note(event{Boom: &boom.At, Seen: !boom.Bomb.IsZero()}) })
	sightline.OnEvent(client, func(knockout game.KnockedOut) { t.note(event{KnockedOut: &knockout}) })
	sightline.OnEvent(client, func(refused game.Refused) { t.note(event{Notice: refused.Why.String()}) })
	client.OnDropped(func(sightline.Entity, sightline.Drop) {
		t.note(event{Notice: "Your bomb was dropped: the server did not plant it."})
	})
	return t
}

func (t *tab) note(e event) {
	if len(t.events) < maxEvents {
		t.events = append(t.events, e)
	}
}

// hear may be called from any goroutine. A press stands until a step has taken it.
func (t *tab) hear(w wish) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !w.Use {
		w.Choice = t.wish.Choice
	}
	w.Bomb, w.Use, w.Flare = w.Bomb || t.wish.Bomb, w.Use || t.wish.Use, w.Flare || t.wish.Flare
	t.wish = w
}

func (t *tab) takeWish() wish {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := t.wish
	t.wish.Bomb, t.wish.Use, t.wish.Flare = false, false, false
	return w
}

func (t *tab) play(w wish) (err error) {
	t.conn.Set(time.Duration(w.Latency)*time.Millisecond, w.Loss)
	t.controls = game.Controls{X: w.X, Y: w.Y, Bomb: w.Bomb || t.controls.Bomb}
	if w.Use {
		err = sightline.Send(t.Client, t.command(w.Choice))
	}
	if w.Flare {
		err = errors.Join(err, sightline.Send(t.Client, game.FireFlare{}))
	}
	err = errors.Join(err, t.Update())
	t.conn.Advance()
	return err
}

// hasView is false once the server has been silent for a second. The page then hears nothing either, and says so.
func (t *tab) hasView() bool {
	return t.Alive(t.hero) && (t.remote != nil || t.silentTicks < game.TickRate)
}

func (t *tab) step() error {
	step, heroOf := t.play, game.HeroOf
	if t.remote != nil {
		step, heroOf = t.remote.step, recordedHeroOf
	}
	if err := step(t.takeWish()); err != nil {
		return err
	}
	t.silentTicks++
	if frames := t.Stats().Frames; frames != t.frames {
		t.frames, t.silentTicks = frames, 0
	}
	first := t.hero.IsZero()
	if hero := heroOf(t.Sim, t.Player()); !hero.IsZero() {
		t.hero = hero
		if first { // the walls are for drawing fog
			return sightline.Get[game.Town](t, hero).RaiseWalls(t.Walls)
		}
	}
	return nil
}
