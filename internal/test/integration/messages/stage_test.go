package messages

import (
	"testing"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

type (
	Name struct{ N int }
	Note struct {
		N      int
		Target sightline.Entity
		Text   string
		Pitch  float32 `sightline:"min=0,max=1,step=0.125"`
		Speed  float64
	}
	Spark Note
)

type stage struct {
	*sightlinetest.Game
	handled []Note
}

// listener has the events that one client has heard.
type listener struct {
	*sightlinetest.Client
	heard []Note
}

func newSchema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.Replicate[Name](schema)
	sightline.RegisterEvent[Note](schema)
	sightline.RegisterUnreliableEvent[Spark](schema)
	sightline.RegisterCommand[Note](schema)
	return schema
}

func newStage(t testing.TB) *stage {
	s := &stage{Game: sightlinetest.New(t, newSchema(), sightline.DefaultScope(sightline.ScopeEveryone))}
	sightline.OnCommand(s.Server, func(_ sightline.PlayerID, note Note) { s.handled = append(s.handled, note) })
	return s
}

// join returns once the client is connected.
func (s *stage) join(faults transport.Faults) *listener {
	l := &listener{Client: s.Join(faults)}
	sightline.OnEvent(l.Client.Client, func(note Note) { l.heard = append(l.heard, note) })
	sightline.OnEvent(l.Client.Client, func(spark Spark) { l.heard = append(l.heard, Note(spark)) })
	for !l.Connected() {
		s.Step(1)
	}
	return l
}

func (s *stage) spawn(name int, x float64) sightline.Entity {
	return s.Spawn(func(e sightline.Entity) {
		sightline.Set(s, e, Name{name})
		sightline.Set(s, e, sightline.Position{X: x})
	})
}

func (l *listener) find(name int) sightline.Entity {
	for e, held := range sightline.All[Name](l) {
		if held.N == name {
			return e
		}
	}
	return sightline.Entity{}
}

func numbers(notes []Note) (list []int) {
	for _, note := range notes {
		list = append(list, note.N)
	}
	return list
}

func upTo(count int) (list []int) {
	for n := range count {
		list = append(list, n)
	}
	return list
}

var (
	perfect = transport.Faults{}
	awful   = transport.Faults{Loss: 0.3, Repeat: 0.2, Reorder: 0.3, Delay: 2, Jitter: 3}
	dead    = transport.Faults{Loss: 1}
)
