package host

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/replication"
	"github.com/sightline/sightline/transport"
)

const (
	// A client that has acked nothing for slowAfter ticks gets one frame in slowEvery.
	slowAfter = 64
	slowEvery = 4
	// shortTicks is the age of baseline up to which 16 bits are enough to name a frame's tick.
	shortTicks = 1 << 14
)

type sending struct {
	served  []*peer // by baseline, so that neighbours share their encoded changes
	byAge   [snapshot.HistoryTicks + 2][]*peer
	workers []worker
	serve   func(worker, from, to int)
}

type worker struct {
	scratch replication.Scratch
	frame   wire.Writer
	packet  []byte
	failed  bool // one of its peers did
	_       [64]byte
}

func (h *Host) initSending() {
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
			h.sendFrame(p, w)
			w.failed = w.failed || p.failure != nil
		})
	}
}

func fetchForSending(p *peer, stage int) {
	if stage == 0 {
		cache.FetchAll(p)
	} else {
		p.receiver.Fetch(stage - 1)
	}
}

// lineUp fills served by baseline: the newest first, and last those older than the history.
func (h *Host) lineUp() {
	const beyondHistory = len(h.byAge) - 1
	for _, p := range h.peers {
		if p.inSession && p.receiver == nil {
			player := h.Snap.Roster.Find(p.id)
			p.receiver = h.Replication.NewReceiver(player, h.Viewers.Viewer(player))
		}
		if p.inSession {
			same := &h.byAge[min(h.tick-p.receiver.Baseline(), uint64(beyondHistory))]
			*same = append(*same, p)
		}
	}
	slices.SortFunc(h.byAge[beyondHistory], func(a, b *peer) int { return cmp.Compare(a.receiver.Baseline(), b.receiver.Baseline()) })
	h.served = h.served[:0]
	for age := range h.byAge {
		if same := h.byAge[age]; len(same) > 0 {
			h.served, h.byAge[age] = append(h.served, same...), same[:0]
			clear(same)
		}
	}
}

// Send brings every session up to date with the commit, and sends the frames.
func (h *Host) Send() {
	h.lineUp()
	h.Replication.Prepare()
	for i := 0; i < len(h.served) && h.Snap.Schema.HasFunctions; i++ { // the game's code runs on the goroutine that called Tick
		h.followCommit(h.served[i], &h.workers[0])
	}
	h.Pool.Run(len(h.served), h.Viewers.Pairs(), h.serve)
	h.countComponents()
	failed := false
	for i := range h.workers {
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
	p.receiver.Follow(&w.scratch)
	if len(p.receiver.LostUnacked) > 0 {
		h.Keys.DropLost(p.id, p.receiver.LostUnacked, &p.outbox)
	}
	if err := p.outbox.Follow(h.Events, p.receiver); err != nil {
		p.failure = refusal(transport.OverLimit, "%v", err)
	}
}

func (h *Host) sendFrame(p *peer, w *worker) {
	defer p.inputs.EndTick()
	unheard := h.tick - p.heardAt()
	size := p.budget.frameSize(h.TickRate, p.receiver.Parts(), p.receiver.ValueBacklog()+p.outbox.Backlog())
	if p.conn == nil || p.failure != nil || size == 0 || unheard > slowAfter && (h.tick+uint64(p.id))%slowEvery != 0 {
		return
	}
	frame := h.writeFrame(p, w, 8*size)
	header := wire.Header{Kind: wire.Frame, Tick: h.tick, Long: !p.welcomed() || unheard > shortTicks, Parts: wire.PartsFor(len(frame))}
	if header.Parts > wire.MaxParts {
		p.failure = refusal(transport.OverLimit, "one object takes %d bytes, more than a frame can hold", len(frame))
	}
	for ; header.Part < header.Parts && p.failure == nil; header.Part++ {
		w.packet = header.AppendPacket(w.packet[:0], frame)
		p.failure = p.send(w.packet)
		p.budget.spend(len(w.packet))
		p.traffic.BytesSent += uint64(len(w.packet))
	}
}

// writeFrame keeps up to a quarter of the room for stored values and as much for events, so that neither starves.
func (h *Host) writeFrame(p *peer, worker *worker, limit int) []byte {
	const endMarks = 32 // bits that the values' and events' parts take even when they hold nothing
	w := &worker.frame
	if w.Rewind(0); w.Flag(!p.welcomed()) {
		p.welcome.Write(w)
	}
	p.commands.WriteAck(w)
	p.inputs.WriteReport(w)
	forValues, forEvents := min(8*p.receiver.ValueBacklog(), limit/4), min(8*p.outbox.Backlog(), limit/4)
	p.receiver.WriteEntities(w, limit-forValues-forEvents-endMarks, &worker.scratch)
	p.receiver.WriteValues(w, limit-forEvents-endMarks/2-endMarks/4)
	p.outbox.Write(w, limit, h.Snap.Schema, p.receiver)
	p.receiver.EndFrame()
	return w.Bytes()
}
