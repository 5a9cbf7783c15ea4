package mirror

import (
	"errors"
	"sort"

	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// activity lists, by NetID, the entities that had a record in the last frame. The next has a record or a 0 for each.
type activity struct{ active, started, merged []LocalID }

func (p *Parser) parseUpdates(r *wire.Reader) {
	if r.Flag() {
		p.active = p.state.decoder.ReadActive(r, p.active)
	} else {
		p.active = p.active[:0]
	}
	p.started = p.started[:0]
	for r.Flag() {
		p.parseRun(r)
	}
	if len(p.started) > 0 {
		p.mergeStarted(p.state.remotes)
	}
}

func (p *Parser) parseRun(r *wire.Reader) {
	run, net := frame.ReadRun(r, p.state.idWidth)
	if !run.Lagging && len(p.started) > 0 {
		r.Fail(errors.New("a frame has two runs of entities that begin to change"))
	}
	for more := true; more; net, more = run.ReadNext(r) {
		id := p.mustKnow(r, net)
		if id == 0 {
			return
		}
		if !run.Lagging {
			p.state.decoder.Read(r, id, false)
			p.started = append(p.started, id)
		} else {
			p.parseLagging(r, id, run.Aged)
		}
	}
}

func (p *Parser) parseLagging(r *wire.Reader, id LocalID, aged bool) {
	s := p.state
	remote, basis := &s.remotes[id], frame.ReadBasis(r)
	if aged && basis == frame.Steady {
		remote.agedIn, remote.age = s.tick, uint8(min(s.tick-s.decoder.Entities[id].UpdatedAt, frame.MaxGlide))
	} else if aged {
		remote.agedIn, remote.age = s.tick, frame.ReadAge(r)
	}
	if basis == frame.Nothing {
		p.parseState(r, id)
	} else {
		s.decoder.Read(r, id, basis == frame.Steady)
	}
}

func (a *activity) mergeStarted(remotes []remote) {
	merged, active := a.merged[:0], a.active
	for _, id := range a.started {
		net := remotes[id].net
		before := sort.Search(len(active), func(i int) bool { return remotes[active[i]].net >= net })
		merged, active = append(append(merged, active[:before]...), id), active[before:]
	}
	a.active, a.merged = append(merged, active...), a.active
}
