package moment

import (
	"fmt"
	"sync"

	"github.com/sightline/sightline/spatial"
)

// walls are a copy of one version of a server's.
type walls struct {
	version uint64
	ids     []spatial.WallID
	list    []spatial.Wall

	// rebuilt has the list in order, so its ids count from 1. It is made for the first reason that needs it.
	rebuilt *spatial.Walls
	// mu guards rebuilt, which several moments share.
	mu sync.Mutex
}

func copyWalls(from *spatial.Walls) *walls {
	w := &walls{version: from.Version()}
	for id, wall := range from.All() {
		w.ids, w.list = append(w.ids, id), append(w.list, wall)
	}
	return w
}

func (w *walls) use(read func(*spatial.Walls)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.rebuilt == nil {
		w.rebuilt = &spatial.Walls{}
		for _, wall := range w.list {
			_, _ = w.rebuilt.Add(wall) // the server's have accepted it
		}
	}
	read(w.rebuilt)
}

func (w *walls) draw(q Question, into *Picture) {
	into.WallsVersion = fmt.Sprint(q.Layer, "-", w.version)
	if into.WallsVersion == q.WallsVersion {
		return
	}
	for _, wall := range w.list {
		if wall.Layer == q.Layer {
			into.Walls = append(into.Walls, segmentOf(wall))
		}
	}
}

func segmentOf(wall spatial.Wall) Segment {
	return Segment{Drawable(wall.From.X), Drawable(wall.From.Y), Drawable(wall.To.X), Drawable(wall.To.Y)}
}
