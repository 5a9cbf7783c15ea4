package mirror

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// Parser reads frames into a State.
type Parser struct {
	// Schema is the sender's. Adapter is nil if that is the client's own.
	Schema  *schema.Schema
	Adapter *compat.Adapter

	state   *State
	columns []*column // by their index in Schema
	public  []*column // in the order in which records list them
	activity
	climbs uint64
}

var errCycle = errors.New("attachments form a cycle")

// Parse reads the entities and stored values of a frame. After a fault in r, only Mirror.Clear may follow.
func (p *Parser) Parse(r *wire.Reader, tick uint64) {
	p.state.open(tick)
	p.state.idWidth = frame.ReadIDWidth(r)
	p.parseNotices(r)
	p.parseUpdates(r)
	p.parseNotices(r)
	for len(p.Schema.Personal) > 0 && r.Flag() {
		id, bit := p.mustKnow(r, p.state.ReadID(r)), r.Choice(len(p.Schema.Personal), "a stored type's index")
		if id != 0 {
			p.parseChunk(r, id, p.columns[len(p.Schema.Public)+bit])
		}
	}
	p.relink(r)
}

// Finish follows Parse, once the whole frame has proved sound.
func (p *Parser) Finish() error {
	err := p.state.unread.retry()
	p.state.copyForeign()
	return err
}

// mustKnow fails r, and returns 0, for an id that no entity has.
func (p *Parser) mustKnow(r *wire.Reader, net frame.NetID) LocalID {
	if id := p.state.locals.Get(net); p.state.remotes[id].known {
		return id
	}
	r.Fail(fmt.Errorf("entity %d was never spawned", net))
	return 0
}

func (p *Parser) parseNotices(r *wire.Reader) {
	for r.Flag() {
		net, op := p.state.idWidth.ReadNotice(r)
		switch {
		case net == 0:
			r.Fail(errors.New("no entity has id 0"))
		case op == frame.Spawn:
			p.parseSpawn(r, p.state.enrol(net))
		case op != frame.Change:
			id := p.state.enrol(net)
			p.state.remotes[id].leaving = op
			p.state.removals = append(p.state.removals, removal{id, op})
		default:
			if id := p.mustKnow(r, net); id != 0 {
				p.parseChange(r, id, false)
			}
		}
	}
}

func (p *Parser) parseSpawn(r *wire.Reader, id LocalID) {
	remote := &p.state.remotes[id]
	remote.known, remote.keyed = true, len(p.Schema.Prefabs) > 0 && r.Flag()
	remote.spawnedIn = p.state.tick
	if remote.keyed {
		remote.key, remote.keyed = ecs.Key(r.Uint()), p.state.schema.Prefab != nil
	}
	if remote.stale {
		remote.stale, p.state.revived = false, append(p.state.revived, id)
	}
	p.parseChange(r, id, true)
}

func (p *Parser) parseChange(r *wire.Reader, id LocalID, spawning bool) {
	remote, partial := &p.state.remotes[id], r.Flag()
	if remote.partial && !partial {
		p.state.unshown = append(p.state.unshown, id)
	}
	remote.partial = partial
	if spawning || r.Flag() {
		link := p.state.idWidth.ReadLink(r)
		remote.piece, remote.orphan = link.Piece, false
		p.state.links = append(p.state.links, newLink{id, link.Above})
		p.parseState(r, id)
	}
	for len(p.Schema.Personal)+len(p.Schema.Referring) > 0 && r.Flag() {
		p.parseItem(r, id)
	}
}

// parseState replaces all of an entity's public components.
func (p *Parser) parseState(r *wire.Reader, id LocalID) {
	remote := &p.state.remotes[id]
	if jumpedAt := frame.ReadTickBefore(r, p.state.tick); jumpedAt > remote.teleportedAt {
		remote.teleportedAt, remote.jumpedIn = jumpedAt, p.state.tick
	}
	entity := &p.state.decoder.Entities[id]
	before := entity.Shape
	entity.Shape, entity.UpdatedAt = frame.ReadShape(r, len(p.public)), p.state.tick
	for rank := 0; rank < len(p.public) && before != entity.Shape; rank++ {
		if before.Has(rank) && !entity.Shape.Has(rank) {
			p.public[rank].drop(id)
		}
	}
	for rank := range entity.Shape.All() {
		p.parseWhole(r, id, p.public[rank])
	}
}

func (p *Parser) parseWhole(r *wire.Reader, id LocalID, c *column) {
	added := c.addRow(id)
	c.row(id).Stamp(0)
	changed := frame.ReadWhole(r, c.Plan, c.words(id))
	if changed || added {
		c.noteChange(id)
	}
}

func (p *Parser) parseItem(r *wire.Reader, id LocalID) {
	index, item := frame.ReadItem(r, len(p.columns))
	c := p.columns[index]
	switch personal := c.Bit != 0; {
	case item == frame.RefsItem && c.plain.Rows.Has(id) && len(c.Plan.Refs) > 0:
		p.parseRefs(r, id, c)
	case item == frame.GoneItem && personal:
		c.drop(id)
	case item == frame.WholeItem && c.Plan == nil:
		p.parseChunk(r, id, c)
	case item == frame.WholeItem && personal:
		p.parseWhole(r, id, c)
	case item == frame.StepItem && personal && c.plain.Rows.Has(id):
		c.plain.Layout.Apply(r, c.row(id), false)
		c.noteChange(id)
	default:
		r.Fail(fmt.Errorf("an item does not fit the %s of entity %d", c.Name, p.state.remotes[id].net))
	}
}

// parseRefs notes no change, since what counts is whether the references resolve differently.
func (p *Parser) parseRefs(r *wire.Reader, id LocalID, c *column) {
	refs := c.refs(id)
	for i := range c.Plan.Refs {
		refs[i] = uint64(p.state.ReadID(r))
	}
	refs[len(c.Plan.Refs)] = p.state.tick
	if c.foreign != nil {
		c.noteChange(id) // so that they are copied
	}
	p.state.refs.referrers.Add(id)
	p.state.refs.unresolved.Add(id)
}

func (p *Parser) relink(r *wire.Reader) {
	s := p.state
	for _, link := range s.links {
		var above LocalID
		if link.above != 0 {
			above = p.mustKnow(r, link.above)
		}
		if s.tree.Parent(link.id) != above {
			// Its position now counts from somewhere else.
			s.remotes[link.id].teleportedAt, s.remotes[link.id].jumpedIn = s.tick, s.tick
		}
		s.tree.SetParent(link.id, above)
	}
	firstClimb := p.climbs + 1
	for _, link := range s.links {
		p.climbs++
		id := link.id
		for ; id != 0 && s.remotes[id].climb < firstClimb; id = s.tree.Parent(id) {
			s.remotes[id].climb = p.climbs
		}
		if s.remotes[id].climb == p.climbs {
			r.Fail(errCycle)
		}
	}
}
