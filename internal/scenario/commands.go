package scenario

import (
	"errors"
	"maps"
	"math"
	"strings"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

type command struct {
	usage       string
	least, most int
	do          func(r *run, args []string) (result bool, err error)
}

const many = math.MaxInt

var commands = map[string]command{
	"join":  {"A", 1, 1, (*run).join},
	"leave": {"A", 1, 1, func(r *run, a []string) (bool, error) { return r.game.RemovePlayer(r.playerID(a[0]), ""), nil }},
	"team": {"A 2", 2, 2, func(r *run, a []string) (bool, error) {
		return r.game.SetTeam(r.playerID(a[0]), sightline.TeamID(r.integer(a[1], 32))), nil
	}},
	"pawn": {"A e", 2, 2, func(r *run, a []string) (bool, error) {
		if a[1] == absent {
			return r.game.SetPawn(r.playerID(a[0]), sightline.Entity{}), nil
		}
		return r.game.SetPawn(r.playerID(a[0]), r.entity(a[1])), nil
	}},
	"spawn":   {"e ATTR…", 1, many, (*run).spawn},
	"set":     {"e ATTR…", 2, many, func(r *run, a []string) (bool, error) { return true, r.set(r.entity(a[0]), r.settings(a[1:])) }},
	"despawn": onEntity((*sightline.Sim).Despawn),
	"dirty":   onEntity((*sightline.Sim).MarkAudienceDirty),
	"hide":    onVisibility((*sightline.Sim).HideFrom),
	"show":    onVisibility((*sightline.Sim).ShowTo),
	"reset":   onVisibility((*sightline.Sim).ResetVisibility),
	"acquire": {"h A e", 3, 3, func(r *run, a []string) (bool, error) {
		r.reveals[a[0]] = r.game.AcquireVisibility(r.playerID(a[1]), r.entity(a[2]))
		return r.reveals[a[0]] != sightline.Reveal{}, nil
	}},
	"release": {"h", 1, 1, func(r *run, a []string) (bool, error) {
		r.game.Release(lookUp(r, r.reveals, "handle", a[0]))
		return true, nil
	}},
	"wall":   {"w 0,1 5,1", 3, 3, (*run).wall},
	"unwall": {"w", 1, 1, func(r *run, a []string) (bool, error) { return r.unwall(a[0]), nil }},
	"allow":  onList(true),
	"forbid": onList(false),
	"emit":   {"name e…", 1, many, (*run).emit},
	"reject": {"A 7", 2, 2, func(r *run, a []string) (bool, error) { return true, r.game.RejectSpawn(r.playerID(a[0]), r.key(a[1])) }},
	"tick": {"5", 0, 1, func(r *run, a []string) (bool, error) {
		r.game.Step(int(r.integer(append(a[:len(a):len(a)], "1")[0], 24)))
		return true, nil
	}},
	"link":       {"A down|deaf|up", 2, 2, (*run).link},
	"predict":    {"A e 7 prefab=2", 3, 4, (*run).predict},
	"discard":    {"A e", 2, 2, (*run).discard},
	"lose-input": {"A", 1, 1, (*run).loseInput},
	"?":          {"A holds|pending|reads|heard …", 2, many, (*run).ask},
}

func onEntity(call func(*sightline.Sim, sightline.Entity)) command {
	return command{"e", 1, 1, func(r *run, a []string) (bool, error) {
		alive := r.game.Alive(r.entity(a[0]))
		call(r.game.Sim, r.entity(a[0]))
		return alive, nil
	}}
}

func onVisibility(call func(*sightline.Sim, sightline.PlayerID, sightline.Entity) bool) command {
	return command{"A e", 2, 2, func(r *run, a []string) (bool, error) { return call(r.game.Sim, r.playerID(a[0]), r.entity(a[1])), nil }}
}

func onList(allowed bool) command {
	return command{"A e", 2, 2, func(r *run, a []string) (bool, error) {
		r.entity(a[1])
		if r.entities[a[1]] != nil {
			r.allowed[permit{a[1], r.playerID(a[0])}] = allowed
		}
		return true, nil
	}}
}

// wall raises it on every worker, as a system that follows a door's ghost would.
func (r *run) wall(args []string) (bool, error) {
	var ids []spatial.WallID
	for _, worker := range r.stage.Workers {
		id, err := worker.Walls.Add(spatial.Wall{From: r.point(args[1]), To: r.point(args[2])})
		if err != nil {
			return true, err
		}
		ids = append(ids, id)
	}
	r.unwall(args[0])
	r.walls[args[0]] = ids
	return true, nil
}

func (r *run) unwall(name string) (removed bool) {
	for i, id := range r.walls[name] {
		removed = r.stage.Workers[i].Walls.Remove(id)
	}
	return removed
}

func (r *run) spawn(args []string) (bool, error) {
	name, list := r.name(args[0]), r.settings(args[1:])
	if r.game.Alive(r.handle(r.entities[args[0]])) && r.checked() {
		return false, errors.New("a living entity has that name")
	}
	root, isPiece := list.take("in")
	key, keyed := list.take("key")
	prefab, hasPrefab := r.prefab(&list)
	var e sightline.Entity
	var err error
	switch letter, number, _ := strings.Cut(key, ":"); {
	case isPiece && keyed:
		err = errors.New("only a root can have a key")
	case isPiece:
		e, err = r.game.SpawnPiece(r.entity(root), nil)
	case keyed:
		e, err = r.game.SpawnPredicted(r.playerID(letter), r.key(number), prefab, nil)
	default:
		e = r.game.Spawn(nil)
	}
	if err != nil {
		return false, err
	}
	sightline.Set(r.game, e, name)
	if hasPrefab {
		sightline.Set(r.game, e, sightline.Prefab{ID: prefab})
	}
	r.entities[args[0]] = &named{r.stage.Name(r.worker, e), r.worker, r.game.Now()}
	maps.DeleteFunc(r.allowed, func(p permit, _ bool) bool { return p.name == args[0] })
	err = r.set(e, list)
	if err != nil {
		r.game.Despawn(e)
	}
	return true, err
}

func (r *run) emit(args []string) (bool, error) {
	to := sightline.ToEveryone()
	if len(args) > 1 {
		var involved []sightline.Entity
		for _, name := range args[1:] {
			involved = append(involved, r.entity(name))
		}
		to = sightline.Involving(involved...)
	}
	return true, sightline.Emit(r.game, Event{args[0]}, to)
}
