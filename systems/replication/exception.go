package replication

// op is what an exception tells the client.
type op uint8

const (
	updateOp op = iota
	spawnOp
	hiddenOp
	destroyedOp
	staleOp
)

// An exception is an entity that the baseline does not speak for: it is coming or going, it has news for this player
// alone, or a frame had no room for it. It is sent by itself until a frame that carried it is acked.
type exception struct {
	id NetID
	// spawning is the slot of an entity that came as a spawn.
	spawning slot
	op       op
	// announced is set once any frame may have told the client of the id.
	announced bool
	// revived is set for the spawn of an entity that was stale.
	revived bool
	// birth tells which entity a hiddenOp is for.
	birth uint64
	rest  keptRest
	// base is the newest tick as of which the client has the entity.
	base uint64
	sent delivery
	// since is when it began to wait for a frame.
	since uint64
	// regranted are the personal columns that came or went, up to regrantedAt. They are sent whole, or as gone.
	regranted, regrantedAt uint64
	// linkAt and refsAt are when its link and its references last changed, and newsAt when anything personal did.
	linkAt, refsAt, newsAt uint64
}

func (x *exception) become(op op, tick uint64) {
	x.op, x.base, x.sent, x.since, x.newsAt = op, 0, delivery{}, tick, tick
}

func (r *Receiver) exception(id NetID) *exception {
	if at := r.entries[id].exception; at != 0 {
		return &r.exceptions[at-1]
	}
	return nil
}

// except returns an id's exception, making one if need be. The pointer is valid until the next is made or dropped.
func (r *Receiver) except(id NetID) *exception {
	if r.entries[id].exception == 0 {
		r.exceptions = append(r.exceptions, exception{})
		x := &r.exceptions[len(r.exceptions)-1]
		x.id, x.base, x.since, x.announced = id, r.Baseline(), r.LastFrame(), true
		r.entries[id].exception, r.watch[id] = uint32(len(r.exceptions)), 0
		r.excepted.Add(id)
	}
	return r.exception(id)
}

func (r *Receiver) dropException(id NetID) {
	e := &r.entries[id]
	last := len(r.exceptions) - 1
	if at := int(e.exception) - 1; at != last {
		r.exceptions[at] = r.exceptions[last]
		r.entries[r.exceptions[at].id].exception = e.exception
	}
	r.exceptions = r.exceptions[:last]
	e.exception, r.watch[id] = 0, e.slot
	r.excepted.Remove(id)
}

// settle drops the exceptions that the new acks make needless.
func (r *Receiver) settle() {
	if !r.newAcks {
		return
	}
	r.newAcks = false
	r.fetchEntries()
	r.trimExceptions()
	for i := len(r.exceptions) - 1; i >= 0; i-- {
		if x := &r.exceptions[i]; x.sent.newest > x.base {
			r.settleOne(x, x.sent.arrivedAt(r.acked))
		}
	}
	r.values.settle(r)
}

// trimExceptions gives back the room that a join took, once it has gone unused for a while.
func (r *Receiver) trimExceptions() {
	const patience = 24
	room := 3*len(r.exceptions) + 8 + len(r.entries)/32
	if r.roomyFor++; cap(r.exceptions) <= 4*room {
		r.roomyFor = 0
	} else if r.roomyFor > patience {
		r.exceptions = append(make([]exception, 0, room), r.exceptions...)
	}
}

func (r *Receiver) settleOne(x *exception, arrivedAt uint64) {
	if arrivedAt == 0 {
		return
	}
	switch x.op {
	case hiddenOp, destroyedOp:
		r.freeID(x.id)
		return
	case staleOp:
		r.dropException(x.id)
		return
	default:
	}
	if x.op, x.base = updateOp, max(x.base, arrivedAt); x.base >= x.regrantedAt {
		x.regranted = 0
	}
	// It can follow the baseline again if no frame that may yet be acked left out a change.
	inEveryFrameSince := x.sent.runFrom <= arrivedAt && x.sent.newest == r.LastFrame()
	// One that has waited for its turn will most likely wait again, so it stays.
	takesTurns := (r.full || r.Intervals != nil) && x.sent.runFrom == x.sent.newest
	if x.base >= x.newsAt && (inEveryFrameSince && !takesTurns || !r.changedAfter(x.id, x.base)) {
		r.dropException(x.id)
	}
}

// changedAfter reports whether the public columns of a living id did.
func (r *Receiver) changedAfter(id NetID, base uint64) bool {
	return r.Snap.PublicChangedAfter(r.entries[id].slot, base)
}
