package cluster

import (
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/replica"
)

// forwardMail sends on the mail for entities and regions that this worker has given up, waiting inputs included.
func (w *worker) forwardMail() {
	waiting := w.takeMail()
	for _, l := range waiting {
		e := w.world.Find(l.entity)
		if to, left := w.gone[l.entity]; left {
			l.region = to.region
		} else if e != nil && e.Shown && (l.region == anyRegion || w.waited(&l)) {
			l.region = e.Region
		}
		switch {
		case e != nil && e.Own, l.region == anyRegion && w.underWay > 0: // a claim may be about to bring its entity
			w.mail = append(w.mail, l)
		case l.region != anyRegion && !w.expired(&l):
			w.route(l)
		}
	}
	w.spareMail = waiting
}

// takeMail empties the mail. What it returns may be given back as spareMail.
func (w *worker) takeMail() (waiting []letter) {
	clear(w.spareMail)
	waiting, w.mail, w.spareMail = w.mail, w.spareMail[:0], nil
	return waiting
}

func (w *worker) waited(l *letter) bool { return l.tick+w.second <= w.tick }

// readMail runs the game's handlers, and gives the tick its inputs. What is not due, or whose entity has not yet
// come, stays.
func (w *worker) readMail() {
	w.forwardMail()
	for progress := true; progress; {
		waiting, overtaken := w.takeMail(), false
		progress = false
		for _, l := range waiting {
			switch w.judge(&l) {
			case due:
				w.read(&l)
				progress = progress || overtaken
			case outOfTurn:
				overtaken = true
				fallthrough
			case early:
				w.mail = append(w.mail, l)
			case tooLate:
				w.loseInput(l.player)
			case void:
			}
		}
		w.spareMail = waiting
	}
	w.feedInputs()
}

type verdict uint8

const (
	due verdict = iota
	early
	outOfTurn
	tooLate
	void
)

func (w *worker) judge(l *letter) verdict {
	e, waited := w.world.Find(l.entity), w.waited(l)
	if e == nil || !e.Own || !w.inner.Scene.Alive(e.Entity) {
		switch dead := w.world.Dead(l.entity) || e != nil && e.Own; {
		case l.entity != 0 && !dead && !waited:
			return early
		case l.kind == commandLetter || l.kind >= joinLetter:
			return due
		case dead || l.entity == 0:
			return void
		}
		return early // until it expires
	}
	last := w.lastHeard(e, l.sender)
	switch {
	case l.kind == inputLetter && waited:
		return tooLate
	case l.kind != inputLetter && l.serial <= last:
		return void
	case l.kind == inputLetter && l.tick > w.tick:
		return early
	case l.after > last && !waited:
		return outOfTurn
	}
	return due
}

func (w *worker) lastHeard(e *replica.Entry, sender uint64) uint64 {
	for _, c := range w.heard[e] {
		if c.Sender == sender {
			return c.Serial
		}
	}
	return 0
}

// atOnce reports that a call on an entity need not wait behind those that this worker mailed while it was a ghost.
func (w *worker) atOnce(e *replica.Entry) bool {
	return e.Own && (len(w.chains) == 0 || w.chains[e.ID].Serial <= w.lastHeard(e, w.id))
}

func (w *worker) sweepMail() {
	if w.tick < w.sparedUntil {
		return
	}
	maps.DeleteFunc(w.gone, func(_ uint64, f forwarding) bool { return f.tick+2*w.patience < w.tick })
	for e, heard := range w.heard {
		w.heard[e] = slices.DeleteFunc(heard, func(c chain) bool { return c.Tick+chainSeconds*w.second+2*w.patience < w.tick })
		if len(w.heard[e]) == 0 {
			delete(w.heard, e)
		}
	}
}
