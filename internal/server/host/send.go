package host

import (
	"math/rand/v2"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/server/congestion"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// A client that has acked nothing for slowAfter ticks gets one frame in slowEvery.
const slowAfter, slowEvery = 64, 4

// line is what the server knows of one connection's packets.
type line struct {
	stream     stream.Sender
	congestion congestion.Controller
	// movedAt is when an ack last told of a newer packet.
	movedAt uint64
}

// sender writes and sends the frames, and measures some.
type sender struct {
	*shared
	served  []*peer
	counted *peer  // whose frame is measured in this tick
	meter   *meter // nil unless an inspector is open
	tally   *replication.Tally
	sample  rand.PCG // unseeded: it chooses what is counted, never what is sent
	threads []thread
	serve   func(thread, from, to int)
}

type thread struct {
	scratch replication.Scratch
	packets stream.Scratch
	frame   wire.Writer
	failed  bool // one of its peers did
	_       [64]byte
}

func (s *sender) initSending() {
	s.tally = replication.NewTally(s.Snap)
	s.threads = make([]thread, s.Pool.Threads())
	s.serve = func(i, from, to int) {
		t, stages := &s.threads[i], 0
		if cache.Outgrown(s.Viewers.Pairs()) {
			stages = 1 + replication.FetchStages
		}
		cache.Pipeline(s.served[from:to], stages, fetchForSending, func(p *peer) {
			if !s.Snap.Schema.HasFunctions {
				s.followCommit(p, t)
			}
			t.scratch.Tally = nil
			if p == s.counted || s.CountEveryFrame {
				t.scratch.Tally = s.tally
			}
			if s.meter != nil && s.meter.chooses(p) {
				s.sendMetered(p, t, &s.meter.shares[i])
			} else {
				s.sendFrame(p, t)
			}
			t.failed = t.failed || p.failure != nil
		})
	}
}

func fetchForSending(p *peer, stage int) {
	if stage == 0 {
		cache.FetchAll(p)
		return
	}
	if stage == 1 {
		p.line.congestion.Fetch()
		p.line.stream.Fetch()
	}
	p.receiver.Fetch(stage - 1)
}

// lineUp fills served with the players who have a session.
func (s *sender) lineUp(players []*peer) {
	s.served = s.served[:0]
	for _, p := range players {
		if p.inSession && p.receiver == nil {
			player := s.Snap.Roster.Find(p.id)
			p.receiver = s.Replication.NewReceiver(player, s.Viewers.Viewer(player))
		}
		if p.inSession {
			s.served = append(s.served, p)
		}
	}
	clear(s.served[len(s.served):cap(s.served)])
}

// send brings every session up to date with the commit, and sends the frames. It reports whether some player has a failure.
func (s *sender) send(players []*peer) (failed bool) {
	s.lineUp(players)
	work := s.Viewers.Pairs()
	s.Replication.Prepare(work)
	for i := 0; i < len(s.served) && s.Snap.Schema.HasFunctions; i++ { // the game's code runs on the goroutine that called Tick
		s.followCommit(s.served[i], &s.threads[0])
	}
	s.chooseCounted()
	s.advanceMeter()
	if s.CountEveryFrame {
		work = 0 // there is one tally
	}
	s.Pool.Run(len(s.served), work, s.serve)
	for i := range s.threads {
		s.Replication.Finish(&s.threads[i].scratch)
		failed, s.threads[i].failed = failed || s.threads[i].failed, false
	}
	return failed
}

func (s *sender) followCommit(p *peer, t *thread) {
	restart := p.line.stream.Restarting()
	p.receiver.Follow(restart, &t.scratch)
	if restart {
		p.outbox.Restart()
	}
	if len(p.receiver.LostUnacked) > 0 {
		s.Keys.DropLost(p.id, p.receiver.LostUnacked, &p.outbox)
	}
	if err := p.outbox.Follow(s.Events, p.receiver); err != nil {
		p.failure = session.Refusal(transport.OverLimit, "%v", err)
	}
}

func (s *sender) sendFrame(p *peer, t *thread) {
	defer p.inputs.EndTick()
	valueBacklog, eventBacklog := p.receiver.ValueBacklog(), p.outbox.Backlog()
	wanted := min(max(smallestFrame, 4*(valueBacklog+eventBacklog)), transport.MaxPacket)
	if p.line.stream.IsLossy() {
		wanted *= 2
	}
	bytes, sustained := p.budget.allow(s.TickRate, wanted)
	if p.conn == nil || p.failure != nil || bytes == 0 || s.tick-p.line.movedAt > slowAfter && (s.tick+uint64(p.id))%slowEvery != 0 {
		p.receiver.SkipFrame(&t.scratch)
		return
	}
	if s.congestion != nil {
		now, always := p.line.congestion.Allow(s.congestion)
		bytes, sustained = min(bytes, now), min(sustained, always)
	}
	// A line with no room still gets a frame, with no news: the acks of those tell when it has room again.
	var room replication.Room
	if bytes >= smallestFrame/2 {
		room.Limit = max(1, 8*p.line.stream.Room(s.tick, bytes))
		room.Sustained = int(int64(room.Limit) * int64(sustained) / int64(bytes))
	}
	frame := s.writeFrame(p, t, room, valueBacklog, eventBacklog)
	sent, err := p.line.stream.Send(p, s.tick, frame, max(bytes, smallestFrame), &t.packets)
	if s.congestion != nil {
		p.line.congestion.Sent(s.tick, p.line.stream.Sent(), sent, 4*sent >= 3*min(bytes, sustained))
	}
	p.budget.spend(sent)
	p.traffic.BytesSent, p.failure = p.traffic.BytesSent+uint64(sent), err
}

// writeFrame keeps up to a quarter of the room for stored values and as much for events, so that neither starves.
func (s *sender) writeFrame(p *peer, t *thread, room replication.Room, valueBacklog, eventBacklog int) []byte {
	const valuesEnd, eventsEnd = 1, 20 // bits that those parts take even when they hold nothing
	w, limit := &t.frame, room.Limit
	w.Rewind(0)
	if w.Flag(p.line.stream.Restarting() && !p.welcomed()) {
		p.welcome.Write(w)
	}
	p.commands.WriteAck(w)
	p.inputs.WriteReport(w)
	forValues, forEvents := min(8*valueBacklog, limit/4)+valuesEnd, min(8*eventBacklog, limit/4)+eventsEnd
	if limit > 0 {
		room.Limit = max(1, limit-forValues-forEvents)
		room.Sustained = int(int64(room.Sustained) * int64(room.Limit) / int64(limit))
	}
	p.receiver.WriteEntities(w, room, &t.scratch)
	p.receiver.WriteValues(w, limit-forEvents, &t.scratch)
	p.outbox.Write(w, limit, s.Snap.Schema, p.receiver)
	if p.receiver.EndFrame(&t.scratch) {
		p.traffic.fullFrames++
	}
	return w.Bytes()
}
