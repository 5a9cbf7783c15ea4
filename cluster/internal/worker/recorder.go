package worker

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/internal/scenes"
)

// recorder makes one entry of the log from all that has changed in a worker's regions and in its outbox.
type recorder struct {
	log       *writeAheadLog
	scene     *scenes.Scene
	clock     *node.Clock
	authority *replica.Authority
	regions   *regions
	marks     *marks
	outbox    *outbox
	owed      *owedEvents
	notices   *notices
	walls     *walls
	ids       *ids
	// claimed is set while a new region's journal lacks what was in the outbox before, which its entities' next letters follow.
	claimed bool
	// waiters wait for the next entry.
	waiters []func(stored bool)
}

// whenStored calls then once all that has happened so far is stored, or lost.
func (rc *recorder) whenStored(then func(stored bool)) { rc.waiters = append(rc.waiters, then) }

func (rc *recorder) addNotice(l letter.Letter, then func(stored bool)) {
	rc.notices.add(l)
	rc.whenStored(then)
}

func (rc *recorder) takeWaiters() (waiters []func(stored bool)) {
	waiters, rc.waiters = rc.waiters, nil
	return waiters
}

func (rc *recorder) record() {
	rc.appendEntry()
	for _, then := range rc.takeWaiters() {
		rc.log.whenStored(func(sequence uint64) { then(sequence != 0) })
	}
}

// appendEntry writes nothing if only volatile state has changed.
func (rc *recorder) appendEntry() {
	rc.recordEntities()
	entry := journal.Entry{Tick: rc.clock.Tick, Serial: rc.ids.last}
	for _, r := range rc.regions.Held {
		rc.recordWalls(r)
		if r.unlogged != nil {
			r.loggedBytes = len(r.unlogged.Records)
			entry.Sections, r.unlogged = append(entry.Sections, *r.unlogged), nil
		}
	}
	entry.Sent.Mail, entry.Delivered.Mail = rc.outbox.takeChanges()
	entry.Sent.Events, entry.Delivered.Events = rc.owed.takeChanges()
	entry.Sent.Notices = rc.notices.takeChanges()
	sent := len(entry.Sent.Mail) + len(entry.Sent.Events) + len(entry.Sent.Notices)
	if len(entry.Sections)+sent+len(entry.Delivered.Mail)+len(entry.Delivered.Events) == 0 {
		return
	}
	for _, r := range rc.regions.Held {
		entry.Regions = append(entry.Regions, r.Number)
	}
	if rc.claimed {
		entry.Sent, rc.claimed = rc.wholeOutbox(), false
	}
	rc.log.append(entry)
}

func (rc *recorder) wholeOutbox() journal.Outbox {
	return journal.Outbox{Mail: rc.outbox.all(), Events: rc.owed.all(), Notices: rc.notices.all()}
}

// clearOutbox is for a worker whose heirs have all that it stored.
func (rc *recorder) clearOutbox() {
	rc.outbox.clear()
	rc.owed.clear()
	rc.notices.clear()
}

// recordEntities leaves for later those that the game has spawned or despawned since the last commit.
func (rc *recorder) recordEntities() {
	changed := rc.authority.Publisher.Unlogged
	var later []*replica.Entry
	for e := range replica.Fetched(changed.List()) {
		if r := rc.regions.find(e.Region); r != nil && rc.scene.IsReplicated(e.Entity) {
			s := r.change()
			if s.Records == nil { // growing it step by step would cost more than filling it
				s.Records = make([]byte, 0, r.loggedBytes+r.loggedBytes/4)
			}
			s.Records = rc.authority.AppendRecord(s.Records, e, rc.marks.save(e))
		} else {
			later = append(later, e)
		}
	}
	changed.Clear()
	for _, e := range later {
		changed.Add(e)
	}
}

func (rc *recorder) recordWalls(r *region) {
	if r.news == nil || len(r.walls)+len(r.loggedWalls.Raised)+len(rc.walls.removed[r.Number]) == 0 {
		return
	}
	now := journal.Walls{Raised: rc.walls.lasting(r.Number, r.walls), Removed: rc.walls.removed[r.Number]}
	if !slices.Equal(now.Raised, r.loggedWalls.Raised) || !slices.Equal(now.Removed, r.loggedWalls.Removed) {
		r.loggedWalls, r.change().Walls = now, &now
	}
}

// whole is all of a region but its records.
func whole(r *region) journal.Section {
	s := journal.Section{Region: r.Number, Populated: !r.unpopulated, Received: maps.Clone(r.received), Walls: new(r.loggedWalls)}
	s.Players = slices.SortedFunc(maps.Values(r.players), func(a, b journal.Player) int { return cmp.Compare(a.ID, b.ID) })
	for _, sent := range r.Parcels {
		s.Parcels = append(s.Parcels, sent.Parcel)
	}
	return s
}
