package worker

import (
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
)

// cursors has each command handled once and in order, wherever that is. A player has one cursor, which the home region
// issues. Only the worker that has it may handle a command, and it logs the cursor with what the command did.
type cursors struct {
	regions   *regions
	mailer    *node.Mailer
	network   *node.Network
	directory *node.Directory
	clock     *node.Clock

	// at has the region of each that is here, and wanted the region that each has been asked for.
	at     map[ecs.PlayerID]*region
	wanted map[ecs.PlayerID]uint16
	// sent has the region that each has left for in this tick.
	sent map[ecs.PlayerID]uint16
	// askedAt has the tick at which this worker last asked for each.
	askedAt map[ecs.PlayerID]uint64
}

// A cursorRequest is from a worker that has the command that starts at From.
type cursorRequest struct {
	From journal.Cursor
	To   uint16
}

func newCursors(n *node.Node, regions *regions) *cursors {
	return &cursors{
		regions: regions, mailer: n.Mailer, network: n.Network, directory: n.Directory, clock: n.Clock,
		at: map[ecs.PlayerID]*region{}, wanted: map[ecs.PlayerID]uint16{}, sent: map[ecs.PlayerID]uint16{}, askedAt: map[ecs.PlayerID]uint64{},
	}
}

// store replaces what a region keeps of a player.
func (cs *cursors) store(r *region, p journal.Player) {
	r.players[p.ID] = p
	if !p.Issued && !p.HasCursor {
		delete(r.players, p.ID)
	}
	s := r.change()
	if last := len(s.Players) - 1; last >= 0 && s.Players[last].ID == p.ID {
		s.Players = s.Players[:last]
	}
	s.Players = append(s.Players, p)
}

func (cs *cursors) put(r *region, id ecs.PlayerID, cursor journal.Cursor) {
	cs.at[id] = r
	cs.store(r, journal.Player{ID: id, Issued: r.players[id].Issued, HasCursor: true, Cursor: cursor})
}

// arrive drops the cursor of a player who left while it was on its way.
func (cs *cursors) arrive(r *region, p journal.Player) {
	if cs.directory.Presume(p.ID) != nil {
		cs.put(r, p.ID, p.Cursor)
	}
}

func (cs *cursors) remove(id ecs.PlayerID) journal.Player {
	r := cs.at[id]
	had := r.players[id]
	delete(cs.at, id)
	cs.store(r, journal.Player{ID: id, Issued: had.Issued})
	return had
}

func (cs *cursors) send(id ecs.PlayerID, p *journal.Parcel) {
	p.Cursors, cs.sent[id] = append(p.Cursors, cs.remove(id)), p.To
}

// follow keeps a cursor in the region of its player's pawn.
func (cs *cursors) follow(e *replica.Entry, to *region) {
	if id := e.Players()[1]; cs.at[id] != nil {
		cs.put(to, id, cs.remove(id).Cursor)
	}
}

// find issues the cursor if this is the player's home, and that has not been done.
func (cs *cursors) find(id ecs.PlayerID) (cursor journal.Cursor, here bool) {
	if home := cs.regions.find(cs.mailer.Home(id)); home != nil && !home.players[id].Issued {
		cs.at[id] = home
		cs.store(home, journal.Player{ID: id, Issued: true, HasCursor: true})
	}
	if r := cs.at[id]; r != nil {
		return r.players[id].Cursor, true
	}
	return cursor, false
}

// place says where a command that starts at a place lies from a cursor.
func place(start, cursor journal.Cursor) verdict {
	switch {
	case start == cursor || start.Stream > cursor.Stream && start.Next == 0:
		return due
	case start.Stream < cursor.Stream || start.Stream == cursor.Stream && start.Next < cursor.Next:
		return done
	}
	return outOfTurn
}

func startOf(command *letter.Letter) journal.Cursor {
	return journal.Cursor{Stream: command.Sender, Next: command.After}
}

// judge asks for the cursor if another worker has it.
func (cs *cursors) judge(command *letter.Letter) verdict {
	id := command.Player
	if cursor, here := cs.find(id); here {
		return place(startOf(command), cursor)
	}
	if cs.askedAt[id] != cs.clock.Tick && len(cs.regions.Held) > 0 {
		cs.askedAt[id] = cs.clock.Tick
		cs.network.TellWorkers(letter.New(letter.CursorWanted, id, cursorRequest{startOf(command), cs.regions.Held[0].Number}, nil))
	}
	return early
}

// takeRequest keeps a cursor for which there are earlier commands to handle.
func (cs *cursors) takeRequest(id ecs.PlayerID, request cursorRequest) {
	if cursor, here := cs.find(id); here && place(request.From, cursor) != outOfTurn && int(request.To) < len(cs.regions.ByNumber) {
		cs.wanted[id] = request.To
	}
}

func (cs *cursors) advance(command *letter.Letter) {
	cs.put(cs.at[command.Player], command.Player, journal.Cursor{Stream: command.Sender, Next: command.Serial})
}

func (cs *cursors) setOnTrial(id ecs.PlayerID, onTrial bool) {
	if r := cs.at[id]; r != nil {
		p := r.players[id]
		p.OnTrial = onTrial
		cs.store(r, p)
	}
}

// forget is for a player who has left.
func (cs *cursors) forget(id ecs.PlayerID) {
	for _, r := range [...]*region{cs.at[id], cs.regions.find(cs.mailer.Home(id))} {
		if r != nil && r.players[id].ID != 0 {
			cs.store(r, journal.Player{ID: id})
		}
	}
	delete(cs.at, id)
}

func (cs *cursors) restore(r *region, players map[ecs.PlayerID]journal.Player) {
	r.players = players
	for id, p := range players {
		if p.HasCursor {
			cs.at[id] = r
		}
	}
}

func (cs *cursors) dropRegion(r *region) {
	for id, p := range r.players {
		if p.HasCursor {
			delete(cs.at, id)
		}
	}
}
