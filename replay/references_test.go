package replay

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

type (
	// Threats has a reference in each kind of container. A map's key cannot be one.
	Threats struct {
		First  sightline.Entity
		List   []sightline.Entity
		Pair   [2]sightline.Entity
		ByName map[string]sightline.Entity
		Maybe  *sightline.Entity
	}
	OwnThreats Threats
	OwnAim     Aim
	Alarm      Threats
	Flash      Threats
	// Grudge is written by the game's own functions, which cannot send a reference.
	Grudge struct {
		Text    string
		Against sightline.Entity `sightline:"-"`
	}
)

func ambushSchema() *sightline.Schema {
	s := sightline.NewSchema()
	sightline.Replicate[Aim](s)
	sightline.Replicate[OwnAim](s, audience.Owner)
	sightline.ReplicateStored[Threats](s)
	sightline.ReplicateStored[OwnThreats](s, audience.Owner)
	sightline.ReplicateStored[Grudge](s, sightline.Functions(
		func(to []byte, value, _ *Grudge) []byte { return append(to, value.Text...) },
		func(from []byte, value *Grudge, _ bool) error {
			value.Text = string(from)
			return nil
		}))
	sightline.RegisterEvent[Alarm](s)
	sightline.RegisterUnreliableEvent[Flash](s)
	return s
}

// An ambush has a hero and a tower that name a sniper, whom the hero's player receives only for a while.
type ambush struct {
	*sightline.Server
	player              sightline.PlayerID
	hero, tower, sniper sightline.Entity
}

// The sniper is received between the first two of these ticks. The tower is remembered from the third.
const sniperComes, sniperGoes, towerGoes, ambushEnds = 8, 16, 24, 48

func (a *ambush) refer(t *testing.T, target sightline.Entity) {
	threats := Threats{
		target, []sightline.Entity{target, a.hero, target}, [2]sightline.Entity{a.hero, target},
		map[string]sightline.Entity{"a": target, "b": a.hero, "c": target}, &target,
	}
	for _, e := range []sightline.Entity{a.hero, a.tower} {
		sightline.Set(a, e, Aim{target})
		sightline.Set(a, e, OwnAim{target})
		require.NoError(t, errors.Join(
			sightline.StoreOf[Threats](a).Set(e, threats),
			sightline.StoreOf[OwnThreats](a).Set(e, OwnThreats(threats)),
			sightline.StoreOf[Grudge](a).Set(e, Grudge{"a grudge", target}),
			sightline.Emit(a, Alarm(threats), sightline.Involving(e)),
			sightline.Emit(a, Flash(threats), sightline.ToPlayers(a.player)),
		))
	}
}

// playAmbush returns each file that the player may be given. unseen says what is named while the sniper is not received.
func playAmbush(t *testing.T, sniperIsRemembered bool, unseen func(*ambush) sightline.Entity) map[string][]byte {
	s, err := sightline.NewServer(sightline.NewWorld(), ambushSchema(), sightline.TickRate(tickRate),
		sightline.DefaultScope(sightline.ScopeSight), sightline.OnFault(func(err error) { t.Error(err) }))
	require.NoError(t, err)
	a := &ambush{Server: s, player: s.AddPlayer(), hero: s.Spawn(nil), tower: s.Spawn(nil), sniper: s.Spawn(nil)}
	sightline.Set(s, a.hero, sightline.Owner{Player: a.player})
	sightline.Set(s, a.hero, sightline.Sight{Radius: 10})
	sightline.Set(s, a.tower, sightline.Remembered{})
	if sniperIsRemembered {
		sightline.Set(s, a.sniper, sightline.Remembered{})
	}
	var match bytes.Buffer
	recorder, err := Record(s, &match)
	require.NoError(t, err)
	history, err := Keep(s, time.Minute)
	require.NoError(t, err)
	places := map[bool]sightline.Position{true: {X: 5}, false: {X: 50}}
	for tick := 1; tick <= ambushEnds; tick++ {
		target, seen := a.sniper, sniperComes <= tick && tick < sniperGoes
		if !seen {
			target = unseen(a)
		}
		sightline.Set(s, a.hero, sightline.Position{Y: float64(tick / 3 % 2)})
		sightline.Set(s, a.sniper, places[seen])
		sightline.Set(s, a.tower, places[tick < towerGoes])
		a.refer(t, target)
		require.NoError(t, s.Tick())
	}
	require.NoError(t, recorder.Close())

	files := map[string][]byte{"clip": clipOf(t, history, a.player), "clip with the tower": clipOf(t, history, a.player, a.tower)}
	for _, first := range []uint64{0, sniperComes, sniperGoes, towerGoes, towerGoes + 1, ambushEnds} {
		files[fmt.Sprint("export from ", first)] = export(t, open(t, match.Bytes()), As(a.player), first)
	}
	clip, err := history.Clip(a.player, time.Minute)
	require.NoError(t, err)
	files["film"], err = clip.Film()
	require.NoError(t, err)
	return files
}

func TestNoByteOfAnExportTellsAHiddenReferenceFromNone(t *testing.T) {
	another := func(a *ambush) sightline.Entity {
		return a.Spawn(func(e sightline.Entity) { sightline.Set(a, e, sightline.Position{X: 500}) })
	}
	for _, remembered := range []bool{false, true} {
		want := playAmbush(t, remembered, func(*ambush) sightline.Entity { return sightline.Entity{} })
		for name, unseen := range map[string]func(*ambush) sightline.Entity{
			"one who is seen later and earlier": func(a *ambush) sightline.Entity { return a.sniper },
			"another in each tick":              another,
			"one who is dead": func(a *ambush) sightline.Entity {
				e := another(a)
				a.Despawn(e)
				return e
			},
		} {
			for file, got := range playAmbush(t, remembered, unseen) {
				assert.True(t, bytes.Equal(want[file], got), "the %s differs for %s (remembered: %v)", file, name, remembered)
			}
		}
		visible := playAmbush(t, remembered, func(a *ambush) sightline.Entity { return a.hero })
		for file := range want {
			assert.NotEqual(t, want[file], visible[file], "the %s lacks a reference that is not hidden", file)
		}
	}
}
