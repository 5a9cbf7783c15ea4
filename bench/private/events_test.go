package private

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

type (
	hit struct {
		Shooter, Victim sightline.Entity
		Damage          uint8
	}
	spark hit
)

// storms emit one event that all of the party get.
var storms = []struct {
	name string
	emit func(p *party, event hit) error
}{
	{"involving", func(p *party, event hit) error {
		return sightline.Emit(p, event, sightline.Involving(event.Shooter, event.Victim))
	}},
	{"near-unreliable", func(p *party, event hit) error {
		return sightline.Emit(p, spark(event), sightline.Near(0, spatial.Point{}, 10))
	}},
	{"kills", func(p *party, event hit) error {
		p.Despawn(event.Victim)
		return sightline.Emit(p, event, sightline.Involving(event.Victim))
	}},
}

// BenchmarkEvents sends so many events in each tick to each of so many players.
func BenchmarkEvents(b *testing.B) {
	for _, storm := range storms {
		for _, size := range []struct{ players, events int }{{100, 10}, {100, 100}, {100, 1000}, {1000, 100}} {
			b.Run(fmt.Sprintf("%s/players=%d/events=%d", storm.name, size.players, size.events), func(b *testing.B) {
				schema := sightline.NewSchema()
				sightline.RegisterEvent[hit](schema)
				sightline.RegisterUnreliableEvent[spark](schema)
				p, heard, victims := newParty(b, schema, size.players, transport.Faults{}), 0, make([]sightline.Entity, size.events)
				for i, c := range p.clients {
					sightline.OnEvent(c, func(hit) { heard++ })
					sightline.OnEvent(c, func(spark) { heard++ })
					if i > 0 {
						sightline.Set(p, p.pawns[i], sightline.ScopeListed)
					}
				}
				inLastTick := 0
				p.measure(b, size.players*size.events, "delivery", func() (err error) {
					inLastTick, heard = heard, 0
					for i, victim := range victims {
						if p.Now() > 8 { // by which time frames have grown to their full size
							err = errors.Join(err, storm.emit(p, hit{p.pawns[0], victim, 10}))
						}
						if !p.Alive(victim) {
							victims[i] = p.Spawn(nil)
						}
					}
					return err
				})
				require.Equal(b, size.players*size.events, inLastTick, "every event must arrive in its own tick")
			})
		}
	}
}

// BenchmarkLossyEvents has a round trip of 6 ticks and 5% loss. Each frame repeats the events that are not yet acked.
func BenchmarkLossyEvents(b *testing.B) {
	const players = 100
	for _, events := range []int{10, 100} {
		b.Run(fmt.Sprint("events=", events), func(b *testing.B) {
			schema := sightline.NewSchema()
			sightline.RegisterEvent[hit](schema)
			p := newParty(b, schema, players, transport.Faults{Loss: 0.05, Delay: 3})
			p.measure(b, players*events, "delivery", func() (err error) {
				for range events {
					err = errors.Join(err, storms[0].emit(p, hit{p.pawns[0], p.pawns[1], 10}))
				}
				return err
			})
		})
	}
}
