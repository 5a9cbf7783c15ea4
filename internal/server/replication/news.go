package replication

import "github.com/sightline/sightline/internal/dense"

// newsFlags say what a notice must tell of an entity.
type newsFlags uint8

const (
	spawnNews   newsFlags = 1 << iota
	revivalNews           // the spawn is of an entity that the client remembers
	linkNews              // its link, and with that its state
	refsNews
	columnNews // see news.columns
	// wholeNews says that all the pieces of a root have now been sent.
	wholeNews
	fateNews
	// unannounced is no news, but is kept with it: no frame has named the id, so its loss need not be told.
	unannounced
)

// A class of news has a share of a full frame to itself, so that no class starves another.
type class uint8

const (
	noClass       class = iota
	removalClass        // removals come first, so that a client never holds an entity under two ids
	urgentClass         // links, clears, and the player's own entities
	personalClass       // other changes for this player alone
	spawnClass
	classes
)

// news is what one client is owed by way of notices, and what it has been sent but has not acked.
type news struct {
	queues  [classes - 1]queue
	columns dense.Table[columnChanges] // by id
	journal dense.Queue[notice]
}

// A queue serves its ids in turn, going on from where the last full frame stopped.
type queue struct {
	ids    dense.Bits
	count  uint32
	cursor netID
}

// columnChanges has a bit for each personal column of which there is news.
type columnChanges struct {
	// whole came, went, or changed before steppedAt. stepped changed at that tick alone.
	whole, stepped, steppedAt uint64
}

// A notice is remembered until its frame is acked.
type notice struct {
	tick    uint64
	columns uint64
	id      netID
	news    newsFlags
	// final is set for a removal, after which the id is free.
	final bool
}

func (n *news) queue(c class) *queue { return &n.queues[c-1] }

// len counts the ids with news that is not sent.
func (n *news) len() (count int) {
	for i := range n.queues {
		count += int(n.queues[i].count)
	}
	return count
}

// move takes an id out of its queue, and puts it in another, unless that is noClass.
func (n *news) move(id netID, e *entry, to class) {
	if e.class != noClass {
		q := n.queue(e.class)
		q.ids.Remove(id)
		q.count--
	}
	if to != noClass {
		q := n.queue(to)
		q.ids.Add(id)
		q.count++
	}
	e.class = to
}

// next returns the first id from the cursor on, going round. The queue is not empty.
func (q *queue) next() netID {
	id, found := q.ids.Next(q.cursor)
	if !found {
		id, _ = q.ids.Next(0)
	}
	q.cursor = id
	return id
}

// changesOf returns an id's, with the steps of earlier ticks turned into whole columns.
func (n *news) changesOf(id netID, tick uint64) *columnChanges {
	c := n.columns.Put(id)
	if c.steppedAt != tick {
		*c = columnChanges{whole: c.whole | c.stepped, steppedAt: tick}
	}
	return c
}
