package playback

import (
	"errors"
	"io"
	"math"

	"github.com/sightline/sightline/internal/recording"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/inputqueue"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// Projector is a connection that gives a client in this process a tick of a file in each update. Its frames have no limit
// but that of a block, so each is whole.
type Projector struct {
	file   *recording.File
	schema *schema.Schema
	reel   *reel
	// screen is nil from a seek to the next update.
	*screen
}

// A screen is the server's side of one client that has started from nothing.
type screen struct {
	*stage
	receiver *replication.Receiver
	outbox   events.Outbox
	scratch  replication.Scratch
	frame    wire.Writer
}

// NewProjector makes one for a file and the outline of its schema. Seek must come first.
func NewProjector(file *recording.File, s *schema.Schema) *Projector {
	return &Projector{file: file, schema: s}
}

// Seek has the next update start again, with a view of a tick. After an error it goes on as before.
func (p *Projector) Seek(view View, tick uint64) error {
	reel := newReel(recording.NewCursor(p.file, p.schema, view.Player), view)
	if err := reel.Seek(tick); err != nil {
		return err
	}
	p.reel, p.screen = reel, nil
	return nil
}

// Tick is the one that the last update gave, or that the next will after a seek.
func (p *Projector) Tick() uint64 { return p.reel.Tick }

// Sought reports that no update has followed the last seek.
func (p *Projector) Sought() bool { return p.screen == nil }

// Description is that of the schema by which the frames are written.
func (p *Projector) Description() []byte { return p.file.Schema }

// NextFrames implements guest.Recording.
func (p *Projector) NextFrames(apply func(tick uint64, frame []byte) error) (still bool, err error) {
	if p.Sought() {
		return true, p.start(apply)
	}
	err = p.reel.Step(math.MaxUint64)
	if errors.Is(err, io.EOF) {
		return true, nil
	} else if err != nil {
		return true, err
	}
	return false, p.play(p.reel.now(), apply)
}

func (p *Projector) start(apply func(uint64, []byte) error) error {
	s := &screen{stage: newStage(p.schema, p.reel.view.Player)}
	system := &replication.System{Snap: s.Snap, Audiences: s.Audiences}
	s.receiver = system.NewReceiver(s.player, s.viewer)
	s.receiver.Drawing = true
	s.scratch.SendValuesWhole() // only the game can make the differences of a type that it writes itself
	p.screen = s
	if memories := p.reel.memories(); memories != nil {
		if err := p.play(memories, apply); err != nil || p.screen != s { // a callback may seek
			return err
		}
	}
	return p.play(p.reel.now(), apply)
}

func (p *Projector) play(sc *scene, apply func(uint64, []byte) error) error {
	const room = 1 << 29 // bits, which a 32-bit build can still take shares of
	s, w, r := p.screen, &p.frame, p.receiver
	s.show(sc.tick, sc)
	r.Prepare(0)
	r.Follow(false, &s.scratch)
	if err := s.outbox.Follow(s.Events, r); err != nil {
		return err
	}
	w.Rewind(0)
	if w.Flag(r.LastFrame() == 0) {
		welcome := session.Welcome{Player: s.player.ID, TickRate: p.file.TickRate, KeptCommands: true}
		welcome.Write(w)
	}
	new(commands.Queue).WriteAck(w)
	new(inputqueue.Queue).WriteReport(w)
	r.WriteEntities(w, replication.Room{Limit: room, Sustained: room}, &s.scratch)
	r.WriteValues(w, room, &s.scratch)
	s.outbox.Write(w, room, p.schema, r)
	r.EndFrame(&s.scratch)
	r.Finish(&s.scratch)
	s.outbox.AckAll()
	return errors.Join(r.Acknowledge(sc.tick), apply(sc.tick, w.Bytes()))
}

// Send drops what the client says.
func (*Projector) Send([]byte) error { return nil }

// Receive has no packets, since the frames come whole.
func (*Projector) Receive() ([]byte, error) { return nil, nil }

// Close does nothing.
func (*Projector) Close(transport.Closed) {}
