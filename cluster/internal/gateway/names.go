package gateway

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/internal/session"
)

// namesLog stores the ids that the gateway gives its clients for entities, since a client that resumes at another brings
// commands that use them. No frame waits for it.
type namesLog struct {
	store *store.Store
	host  *host.Host
	index *replica.Index
	clock *node.Clock
	calm  *node.Calm
	name  store.Journal
	// needed is set if some command can name an entity.
	needed bool

	waiting journal.NamesPage
	writing bool
	// tail is the log's last message, writtenAt its tick, and pages the count since the last whole one.
	tail, writtenAt uint64
	pages           int
	// readings are of other gateways' logs. All who resume at about one time share one.
	readings map[uint64]reading
}

type reading struct {
	beganAt uint64
	result  func() (tables map[ecs.PlayerID]journal.Names, tick uint64)
}

// mostNamesPages bounds what a resume has to read.
const mostNamesPages = 256

func newNamesLog(n *node.Node) *namesLog {
	return &namesLog{
		store: n.Store, host: n.Engine.Host, index: n.World.Index, clock: n.Clock, calm: n.Calm, name: store.NamesOf(n.Members.Self),
		needed:   slices.ContainsFunc(n.Engine.Snap.Schema.Commands, func(kind *schema.Message) bool { return codec.ExactFor(kind.Type).HasRefs }),
		readings: map[uint64]reading{},
	}
}

// record follows the frames of each tick.
func (l *namesLog) record() {
	if !l.needed {
		return
	}
	maps.DeleteFunc(l.readings, func(_ uint64, r reading) bool { return r.beganAt+l.clock.Heartbeat < l.clock.Tick })
	whole, served := l.pages == 0 && !l.writing, false
	if whole {
		l.waiting = journal.NamesPage{Whole: true}
	}
	for _, id := range l.host.Players() {
		if r := l.host.Receiver(id); r != nil {
			names := journal.Names{Player: id, Start: r.Names.Start}
			r.Names.Given(whole, func(id frame.NetID, since uint64, e ecs.Entity) {
				names.Given = append(names.Given, journal.Name{ID: id, Since: since, Entity: l.index.RefID(e)})
			})
			if len(names.Given) > 0 {
				l.waiting.Tables = append(l.waiting.Tables, names)
			}
			served = true
		}
	}
	l.waiting.Tick = l.clock.Tick
	// A spawn may reach its client later than its id was given, so the tick must go on rising.
	if len(l.waiting.Tables) > 0 || served && l.clock.Tick >= l.writtenAt+l.clock.Heartbeat {
		l.write()
	}
}

// forget is for a player who has gone to another gateway, and whose ids from here must not be taken for those from there.
func (l *namesLog) forget(id ecs.PlayerID) {
	if l.needed {
		l.waiting.Tables = append(l.waiting.Tables, journal.Names{Player: id})
	}
}

// write has one write under way at a time.
func (l *namesLog) write() {
	if l.writing {
		return
	}
	page, after := l.waiting, l.tail
	l.waiting, l.writing, l.writtenAt = journal.NamesPage{}, true, page.Tick
	l.store.Tasks.Go(func(ctx context.Context) func() {
		stored, err := l.store.Journals.Append(ctx, l.name, after, journal.Marshal(journal.Version, &page))
		if err != nil { // the gateway was taken for dead, and its log freed
			_ = l.store.Journals.Remove(ctx, l.name) // this fails only when the node stops
			return func() { l.writing, l.tail, l.pages = false, 0, 0 }
		} else if page.Whole && after != 0 {
			_ = l.store.Journals.Shorten(ctx, l.name, stored.Chunks[0]) // so does this
		}
		return func() { l.writing, l.tail, l.pages = false, store.Last(stored.Chunks), (l.pages+1)%mostNamesPages }
	})
}

// flush is for a gateway that is about to let its clients go.
func (l *namesLog) flush() {
	ctx, cancel := context.WithTimeout(context.Background(), min(l.store.Lease, node.DefaultLease)/3)
	defer cancel()
	idle := func() bool { return !l.writing }
	if l.store.Tasks.Await(ctx, idle) == nil && l.waiting.Tick != 0 && l.tail != 0 {
		l.write()
		_ = l.store.Tasks.Await(ctx, idle) // a client is told of the ids that the log lacks
	}
}

// find returns what gets a player's ids from another gateway's log. That may be called on any goroutine.
func (l *namesLog) find(gateway uint64, player ecs.PlayerID) func() host.FormerNames {
	r, begun := l.readings[gateway]
	if !begun {
		r = reading{l.clock.Tick, sync.OnceValues(func() (map[ecs.PlayerID]journal.Names, uint64) {
			ctx, cancel := context.WithTimeout(context.Background(), min(l.store.Lease, node.DefaultLease))
			defer cancel()
			tables, tick, err := journal.LoadNames(ctx, l.store.Journals, gateway)
			if err != nil { // the clients are told
				return nil, 0
			}
			return tables, tick
		})}
		l.readings[gateway] = r
	}
	return func() host.FormerNames {
		tables, tick := r.result()
		if names := tables[player]; names.Start != 0 {
			return &formerNames{names.Given, session.Ticks{First: names.Start, Last: tick}, l.index, l.calm, l.clock, 0}
		}
		return nil
	}
}

// formerNames are the ids that one client had at the gateway before.
type formerNames struct {
	given []journal.Name
	ticks session.Ticks
	index *replica.Index
	calm  *node.Calm
	clock *node.Clock
	// askedAt is the first tick in which a command waited.
	askedAt uint64
}

func (f *formerNames) Ticks() session.Ticks { return f.ticks }

func (f *formerNames) Find(id frame.NetID, tick uint64) ecs.Entity {
	for _, name := range slices.Backward(f.given) {
		if name.ID != id || name.Since > tick {
			continue
		}
		if e := f.index.Find(name.Entity); e != nil && e.Shown {
			return e.Entity
		}
		break
	}
	return ecs.Entity{}
}

// Filling gives the workers a second to send what the player sees. It goes by nothing that is hidden from them.
func (f *formerNames) Filling() bool {
	if f.askedAt == 0 {
		f.askedAt = f.clock.Tick
	}
	f.calm.Observe()
	return !f.calm.Passed(f.clock.Second, f.askedAt)
}
