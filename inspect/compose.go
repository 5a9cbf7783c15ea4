package inspect

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sightline/sightline/internal/moment"
)

// compose makes one frame of all the servers' pictures of a shot.
func compose(ctx context.Context, s *shot, asked request) *frame {
	f := &frame{Moment: s.number, Tick: s.tick, Nodes: make([]node, len(s.parts))}
	pictures := make([]*moment.Picture, len(s.parts))
	// A gateway has all the walls, and a worker only those near it.
	withWalls := max(0, slices.IndexFunc(s.parts, func(p part) bool { return p.Gateway && p.source != nil }))
	var looking sync.WaitGroup
	for i, p := range s.parts {
		looking.Go(func() {
			question := asked.Question
			question.Walls = i == withWalls
			picture, err := p.look(ctx, question, asked.frozenAt)
			f.Nodes[i] = node{Name: p.name, Gateway: p.Gateway}
			if err != nil {
				picture, f.Nodes[i].Failure = &moment.Picture{}, err.Error()
			}
			pictures[i], f.Nodes[i].Load = picture, picture.Load
		})
	}
	looking.Wait()

	f.WallsVersion = pictures[withWalls].WallsVersion
	if f.WallsVersion != asked.WallsVersion {
		f.Walls = append([]moment.Segment{}, pictures[withWalls].Walls...) // never nil, which has the page keep its own
	}
	for _, r := range s.home.Regions {
		f.Regions = append(f.Regions, region{r.X, r.Y, r.Size, slices.IndexFunc(s.parts, func(p part) bool { return p.ID == r.Worker })})
	}
	for i, picture := range pictures {
		f.Layers, f.Eyes, f.Blocks = append(f.Layers, picture.Layers...), append(f.Eyes, picture.Eyes...), append(f.Blocks, picture.Blocks...)
		for _, p := range picture.Players {
			p.Name = s.names[p.ID]
			f.Players = append(f.Players, player{p, i})
		}
	}
	slices.Sort(f.Layers)
	slices.SortStableFunc(f.Players, func(a, b player) int { return cmp.Compare(a.ID, b.ID) })
	f.Layers, f.Players = slices.Compact(f.Layers), slices.CompactFunc(f.Players, func(a, b player) bool { return a.ID == b.ID })
	f.joinMarks(pictures)
	f.Entity = f.describe(pictures, asked.Question)
	return f
}

func (p part) look(ctx context.Context, question moment.Question, hold uint64) (*moment.Picture, error) {
	switch source := p.source.(type) {
	case nil:
		return nil, p.failure
	case moment.Remote:
		source.Hold = hold
		return source.Look(ctx, question)
	default:
		return source.Look(ctx, question)
	}
}

// joinMarks lists each entity once. One that is between two workers may be in the pictures of several.
func (f *frame) joinMarks(pictures []*moment.Picture) {
	received, leaving := map[moment.Name]bool{}, map[moment.Name]mark{}
	for _, picture := range pictures {
		for _, name := range picture.Received {
			received[name] = true
		}
	}
	for i, picture := range pictures {
		f.marks = slices.Grow(f.marks, len(picture.Marks))
		for _, m := range picture.Marks {
			m.Kind += uint32(len(f.Kinds))
			if received[m.Name] {
				m.Flags |= moment.Received
			}
			if m.Flags&moment.Leaving != 0 {
				leaving[m.Name] = mark{m, i}
			} else {
				f.marks = append(f.marks, mark{m, i})
			}
		}
		f.Kinds = append(f.Kinds, picture.Kinds...)
	}
	for _, m := range f.marks {
		f.Nodes[m.node].Simulated++
		delete(leaving, m.Name)
	}
	for _, m := range leaving {
		f.marks = append(f.marks, m)
	}
}
