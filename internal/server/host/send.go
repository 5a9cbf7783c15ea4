package host

import (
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

type sending struct {
	congestion *congestion.Settings // nil without congestion control
	served     []*peer
	counted    *peer  // whose frame is measured in this tick
	meter      *meter // nil unless an inspector is open
	workers    []worker
	serve      func(worker, from, to int)
}

type worker struct {
	scratch replication.Scratch
	packets stream.Scratch
	frame   wire.Writer
	failed  bool // one of its peers did
	_       [64]byte
}

func (h *Host) initSending() {
	if !h.NoCongestionControl {
		h.congestion = congestion.NewSettings(h.TickRate)
	}
	h.workers = make([]worker, h.Pool.Workers())
	h.serve = func(worker, from, to int) {
		w, stages := &h.workers[worker], 0
		if cache.Outgrown(h.Viewers.Pairs()) {
			stages = 1 + replication.FetchStages
		}
		cache.Pipeline(h.served[from:to], stages, fetchForSending, func(p *peer) {
			if !h.Snap.Schema.HasFunctions {
				h.followCommit(p, w)
			}
			w.scratch.Tally = nil
			if p == h.counted || h.CountEveryFrame {
				w.scratch.Tally = h.tally
			}
			if h.meter != nil && h.meter.chooses(p) {
				h.sendMetered(p, w, &h.meter.shares[worker])
			} else {
				h.sendFrame(p, w)
			}
			w.failed = w.failed || p.failure != nil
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
func (h *Host) lineUp() {
	h.served = h.served[:0]
	for _, p := range h.peers {
		if p.inSession && p.receiver == nil {
			player := h.Snap.Roster.Find(p.id)
			p.receiver = h.Replication.NewReceiver(player, h.Viewers.Viewer(player))
		}
		if p.inSession {
			h.served = append(h.served, p)
		}
	}
	clear(h.served[len(h.served):cap(h.served)])
}

// Send brings every session up to date with the commit, and sends the frames.
func (h *Host) Send() {
	h.lineUp()
	work := h.Viewers.Pairs()
	h.Replication.Prepare(work)
	for i := 0; i < len(h.served) && h.Snap.Schema.HasFunctions; i++ { // the game's code runs on the goroutine that called Tick
		h.followCommit(h.served[i], &h.workers[0])
	}
	h.chooseCounted()
	h.advanceMeter()
	if h.CountEveryFrame {
		work = 0 // there is one tally
	}
	h.Pool.Run(len(h.served), work, h.serve)
	failed := false
	for i := range h.workers {
		h.Replication.Finish(&h.workers[i].scratch)
		failed, h.workers[i].failed = failed || h.workers[i].failed, false
	}
	for i := 0; i < len(h.peers) && failed; i++ {
		if p := h.peers[i]; p.failure != nil {
			failure := p.failure
			p.failure = nil
			h.fail(p, failure)
		}
	}
}

func (h *Host) followCommit(p *peer, w *worker) {
	restart := p.line.stream.Restarting()
	p.receiver.Follow(restart, &w.scratch)
	if restart {
		p.outbox.Restart()
	}
	if len(p.receiver.LostUnacked) > 0 {
		h.Keys.DropLost(p.id, p.receiver.LostUnacked, &p.outbox)
	}
	if err := p.outbox.Follow(h.Events, p.receiver); err != nil {
		p.failure = session.Refusal(transport.OverLimit, "%v", err)
	}
}

func (h *Host) sendFrame(p *peer, w *worker) {
	defer p.inputs.EndTick()
	valueBacklog, eventBacklog := p.receiver.ValueBacklog(), p.outbox.Backlog()
	wanted := min(max(smallestFrame, 4*(valueBacklog+eventBacklog)), transport.MaxPacket)
	if p.line.stream.IsLossy() {
		wanted *= 2
	}
	bytes, sustained := p.budget.allow(h.TickRate, wanted)
	if p.conn == nil || p.failure != nil || bytes == 0 || h.tick-p.line.movedAt > slowAfter && (h.tick+uint64(p.id))%slowEvery != 0 {
		p.receiver.SkipFrame(&w.scratch)
		return
	}
	if h.congestion != nil {
		now, always := p.line.congestion.Allow(h.congestion)
		bytes, sustained = min(bytes, now), min(sustained, always)
	}
	// A line with no room still gets a frame, with no news: the acks of those tell when it has room again.
	var room replication.Room
	if bytes >= smallestFrame/2 {
		room.Limit = max(1, 8*p.line.stream.Room(h.tick, bytes))
		room.Sustained = int(int64(room.Limit) * int64(sustained) / int64(bytes))
	}
	frame := h.writeFrame(p, w, room, valueBacklog, eventBacklog)
	sent, err := p.line.stream.Send(p, h.tick, frame, max(bytes, smallestFrame), &w.packets)
	if h.congestion != nil {
		p.line.congestion.Sent(h.tick, p.line.stream.Sent(), sent, 4*sent >= 3*min(bytes, sustained))
	}
	p.budget.spend(sent)
	p.traffic.BytesSent, p.failure = p.traffic.BytesSent+uint64(sent), err
}

// writeFrame keeps up to a quarter of the room for stored values and as much for events, so that neither starves.
func (h *Host) writeFrame(p *peer, worker *worker, room replication.Room, valueBacklog, eventBacklog int) []byte {
	const valuesEnd, eventsEnd = 1, 20 // bits that those parts take even when they hold nothing
	w, limit := &worker.frame, room.Limit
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
	p.receiver.WriteEntities(w, room, &worker.scratch)
	p.receiver.WriteValues(w, limit-forEvents, &worker.scratch)
	p.outbox.Write(w, limit, h.Snap.Schema, p.receiver)
	if p.receiver.EndFrame(&worker.scratch) {
		p.traffic.fullFrames++
	}
	return w.Bytes()
}
