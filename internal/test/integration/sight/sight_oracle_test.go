package sight

import (
	"math"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

// side is a team, or a player without one.
type side struct {
	team   sightline.TeamID
	player sightline.PlayerID
}

func (m *member) side() side {
	if m.team != 0 {
		return side{team: m.team}
	}
	return side{player: m.id}
}

// outlook is what one side sees.
type outlook struct {
	sources   []*thing
	view      map[*thing]bool
	obstacles map[*thing]visibility.Obstacle
	lingering map[*thing]int // the tick at which it ends
}

func (o *outlook) sees(top *thing) bool { return o.view[top] || o.lingering[top] != 0 }

// oracle works out by brute force what each player of a world holds.
type oracle struct {
	*world
	// geometry answers for discs and for look-ahead among walls. Package spatial tests those against sampling.
	geometry *spatial.Walls
	outlooks map[side]*outlook
	held     map[sightline.PlayerID]map[*thing]bool
	// recalled has each stale thing as it last was, and endings why one ceased to be so in this tick.
	recalled  map[sightline.PlayerID]map[*thing]thing
	endings   map[sightline.PlayerID]map[*thing]sightline.Reason
	before    map[*thing]thing // at the last commit
	sided     map[*thing]sourceState
	graves    map[*thing]thing
	spectated map[sightline.PlayerID]bool // at the last commit
}

type sourceState struct {
	side  side
	layer spatial.Layer
}

func ownerOf(t *thing) sightline.PlayerID {
	if t.owner == 0 {
		return t.root().owner
	}
	return t.owner
}

func (o *oracle) allied(m *member, owner sightline.PlayerID) bool {
	return owner != 0 && o.members[owner-1].side() == m.side()
}

func (o *oracle) commit() {
	if o.spectated == nil {
		o.spectated = map[sightline.PlayerID]bool{}
	}
	o.look()
	formerly := o.held
	o.held, o.endings = map[sightline.PlayerID]map[*thing]bool{}, map[sightline.PlayerID]map[*thing]sightline.Reason{}
	for _, spectating := range []bool{false, true} {
		for _, m := range o.members {
			if spectating == (m.watch != sightline.Watch{}) {
				o.held[m.id] = o.receive(m)
			}
		}
	}
	for _, t := range o.things {
		if !t.alive {
			o.graves[t] = o.before[t]
		}
	}
	for _, m := range o.members {
		o.recall(m, formerly[m.id])
	}
	for _, t := range o.things {
		o.before[t] = *t
	}
}

func (o *oracle) look() {
	formerly, wasSided, forsaken := o.outlooks, o.sided, map[sourceState]bool{}
	o.outlooks, o.sided = map[side]*outlook{}, map[*thing]sourceState{}
	for i := range 4 {
		for _, s := range []side{{team: sightline.TeamID(i)}, {player: o.members[i].id}} {
			o.outlooks[s] = &outlook{nil, map[*thing]bool{}, map[*thing]visibility.Obstacle{}, map[*thing]int{}}
		}
	}
	for _, t := range o.things {
		if !t.alive || t.sight == nil {
			continue
		}
		now := sourceState{side{team: t.sight.Team}, t.top().layer}
		if owner := ownerOf(t); owner != 0 {
			now.side = o.members[owner-1].side()
		}
		if was, found := wasSided[t]; found && was != now {
			forsaken[was] = true
		}
		if o.sided[t] = now; now.side != (side{}) {
			o.outlooks[now.side].sources = append(o.outlooks[now.side].sources, t)
		}
	}
	for s, now := range o.outlooks {
		was := formerly[s]
		for _, t := range o.things {
			if !t.alive || t.above != nil {
				continue
			}
			old, known := o.before[t]
			soft := known && t.placed && t.scope == sightline.ScopeSight && old.scope == t.scope && old.layer == t.layer && old.above == nil
			extra := 0.0
			if soft && was.view[t] {
				extra = o.options.Margin
			}
			now.view[t] = o.nearest(now, t, t.id, extra) == visibility.InSight
			if !now.view[t] {
				now.obstacles[t] = o.nearest(now, t, t.id, 0)
			}
			if !soft || now.view[t] || forsaken[sourceState{s, t.layer}] {
				continue
			}
			until := was.lingering[t]
			if was.view[t] {
				until = o.tick + o.options.LingerTicks
			}
			if until > o.tick {
				now.lingering[t] = until
			}
		}
	}
}

// nearest is the obstacle of the source that comes nearest to seeing a top.
func (o *oracle) nearest(from *outlook, top *thing, id int, extra float64) (best visibility.Obstacle) {
	if !top.placed {
		return visibility.NoPlace
	}
	for _, source := range from.sources {
		if source.top().placed {
			obstacle := o.obstacle(source, top, extra)
			if obstacle == visibility.InSight && !o.allows(source.id, id) {
				obstacle = visibility.Refused
			}
			best = max(best, obstacle)
		}
	}
	return best
}

func eyeOf(source *thing) spatial.Point {
	eye := source.top().at
	eye.Height += source.sight.EyeHeight
	return eye
}

func reaches(source, top *thing, radius float64) (ground float64, inRange bool) {
	eye := eyeOf(source)
	if rise := top.at.Height - eye.Height; source.sight.Sphere {
		radius = math.Sqrt(radius*radius - rise*rise)
	}
	dx, dy := top.at.X-eye.X, top.at.Y-eye.Y
	return radius, math.Sqrt(dx*dx+dy*dy) <= radius+top.size
}

func (o *oracle) obstacle(source, top *thing, extra float64) visibility.Obstacle {
	if source.top().layer != top.layer {
		return visibility.OtherLayer
	}
	radius, inRange := reaches(source, top, source.sight.Radius+extra)
	if !inRange {
		return visibility.OutOfRange
	}
	eye, cone := eyeOf(source), spatial.Cone{Facing: source.sight.Facing, Angle: source.sight.Angle}
	turn := math.Remainder(math.Atan2(top.at.Y-eye.Y, top.at.X-eye.X)-cone.Facing, 2*math.Pi)
	inCone := cone.Angle == 0 || math.Abs(turn) <= cone.Angle/2 || eye.X == top.at.X && eye.Y == top.at.Y
	if inCone && (top.size == 0 || len(o.walls) == 0) && o.blocker(top.layer, eye, top.at) == 0 {
		return visibility.InSight
	}
	var shade spatial.Shade
	shade.Aim(o.geometry, top.layer, eye, 1000)
	switch {
	case top.size > 0 && shade.ClearToDisc(top.at, top.size, radius, cone):
	case !inCone:
		return visibility.OutsideCone
	case o.options.LookAhead == 0 || !shade.Peeks(top.at, top.size, o.options.LookAhead):
		return visibility.BehindWall
	}
	return visibility.InSight
}

// blocker is the lowest id of a wall in the way, or 0.
func (o *oracle) blocker(layer spatial.Layer, from, to spatial.Point) (lowest spatial.WallID) {
	for id, w := range o.walls {
		dx, dy, wx, wy := to.X-from.X, to.Y-from.Y, w.To.X-w.From.X, w.To.Y-w.From.Y
		ox, oy := w.From.X-from.X, w.From.Y-from.Y
		onLine, onWall := (ox*wy-oy*wx)/(dx*wy-dy*wx), (ox*dy-oy*dx)/(dx*wy-dy*wx)
		height := from.Height + onLine*(to.Height-from.Height)
		if w.Layer == layer && onLine >= 0 && onLine <= 1 && onWall >= 0 && onWall <= 1 &&
			(w.Top == 0 || w.Bottom <= height && height <= w.Top) && (lowest == 0 || id < lowest) {
			lowest = id
		}
	}
	return lowest
}

func (o *oracle) denial(m *member, root *thing) visibility.Denial {
	switch {
	case root.hiddenFrom == m.id:
		return visibility.Hidden
	case root.scope == sightline.ScopeSight && !o.outlooks[m.side()].sees(root.top()):
		return visibility.OutOfSight
	case root.scope == sightline.ScopeTeam && !o.allied(m, root.owner):
		return visibility.OtherTeam
	case root.above != nil:
		return o.denial(m, root.above.root())
	}
	return visibility.NotDenied
}

func (o *oracle) receive(m *member) map[*thing]bool {
	roots, held := map[*thing]bool{}, map[*thing]bool{}
	for _, t := range o.things {
		if !t.alive {
			continue
		}
		if m.watch.All || m.watch == (sightline.Watch{}) && o.denial(m, t.root()) == visibility.NotDenied {
			roots[t.root()] = true
		}
		for above := t; above != nil && ownerOf(t) == m.id; above = above.above {
			roots[above.root()] = true
		}
		for _, other := range o.members {
			followed := other.id == m.watch.Player || other.team != 0 && other.team == m.watch.Team
			if followed && other.watch == (sightline.Watch{}) && o.held[other.id][t] {
				roots[t.root()] = true
			}
		}
	}
	for _, t := range o.things {
		if t.alive && roots[t.root()] {
			held[t] = true
		}
	}
	return held
}

func (o *oracle) recall(m *member, formerly map[*thing]bool) {
	if o.recalled[m.id] == nil {
		o.recalled[m.id] = map[*thing]thing{}
	}
	recalled, held, endings := o.recalled[m.id], o.held[m.id], map[*thing]sightline.Reason{}
	for t := range recalled {
		root := recalled[t.root()]
		if held[t.root()] {
			endings[t] = sightline.Hidden // unless it is received again
		} else if o.nearest(o.outlooks[m.side()], &root, 0, 0) == visibility.InSight {
			grave, dead := o.graves[t.root()]
			endings[t] = sightline.Hidden
			hidden := grave.hiddenFrom == m.id || t.root().hiddenFrom == m.id || grave.size < root.size || o.has(ownTest) ||
				grave.scope == sightline.ScopeTeam && !o.allied(m, grave.owner)
			if dead && !hidden && grave.remember && grave.above == nil && grave.placed && grave.at == root.at && grave.layer == root.layer {
				endings[t] = sightline.Destroyed
			}
		}
	}
	for t := range endings {
		delete(recalled, t)
	}
	for t := range formerly {
		root := o.before[t.root()]
		switch {
		case !t.alive:
			endings[t] = sightline.Destroyed
		case !held[t] && root.remember && root.above == nil && root.placed && m.watch == (sightline.Watch{}) && !o.spectated[m.id]:
			recalled[t] = o.before[t]
		}
	}
	o.endings[m.id], o.spectated[m.id] = endings, m.watch != sightline.Watch{}
}
