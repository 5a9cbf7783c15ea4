package cluster

import (
	"errors"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/spatial"
)

// Every node has the walls that Setup made. A region's worker tells the gateways how its own differ from those, for
// the walls whose middle is in the region. It never tells other workers, who work out theirs from their ghosts.

// wallKeeper is a worker's end.
type wallKeeper struct {
	fixed        map[spatial.Wall]int
	wallsVersion uint64
}

func (k *wallKeeper) initWalls(walls *spatial.Walls) {
	k.fixed, k.wallsVersion = map[spatial.Wall]int{}, walls.Version()
	for _, wall := range walls.All() {
		k.fixed[wall]++
	}
}

// wallChanges returns the news of each region whose walls are not Setup's.
func (w *worker) wallChanges() map[uint16]newsBody {
	changes, counts := map[uint16]newsBody{}, make(map[spatial.Wall]int, len(w.fixed))
	edit := func(wall spatial.Wall, added bool) {
		region := w.config.Grid.at(spatial.Point{X: (wall.From.X + wall.To.X) / 2, Y: (wall.From.Y + wall.To.Y) / 2})
		news := changes[region]
		if added {
			news.Added = append(news.Added, wall)
		} else {
			news.Removed = append(news.Removed, wall)
		}
		changes[region] = news
	}
	for _, wall := range w.inner.Walls.All() {
		if counts[wall]++; counts[wall] > w.fixed[wall] {
			edit(wall, true)
		}
	}
	for wall, count := range w.fixed {
		for range count - counts[wall] {
			edit(wall, false)
		}
	}
	return changes
}

// announce follows a commit. It sends the news of each region that is new to this worker, or whose walls have changed.
func (w *worker) announce() {
	if w.inner.Walls.Version() == w.wallsVersion && !slices.ContainsFunc(w.held, func(r *region) bool { return r.news == nil }) {
		return
	}
	w.wallsVersion = w.inner.Walls.Version()
	changes := w.wallChanges()
	for _, r := range w.held {
		news := changes[r.number]
		news.Region, news.Claim = r.number, r.claim
		if data := (&letter{kind: newsLetter, body: exact.Marshal(nil, &news, nil)}).bytes(); !slices.Equal(data, r.news) {
			for _, p := range w.inOrder {
				if p.Gateway || r.news == nil {
					p.Post(data)
				}
			}
			r.news = data
		}
	}
}

// wallMirror is a gateway's end.
type wallMirror struct {
	walls *spatial.Walls
	ids   map[spatial.Wall][]spatial.WallID
	news  []newsBody // by region
	// unheard counts the regions with no news yet. Until there are none, a door might be missing, so nobody is served.
	unheard int
}

func (m *wallMirror) initWalls(walls *spatial.Walls, regions int) {
	*m = wallMirror{walls, map[spatial.Wall][]spatial.WallID{}, make([]newsBody, regions), regions}
	for id, wall := range walls.All() {
		m.ids[wall] = append(m.ids[wall], id)
	}
}

func (m *wallMirror) mirrorWalls(news newsBody) (err error) {
	if int(news.Region) >= len(m.news) || news.Claim == 0 {
		return exact.ErrMalformed
	}
	old := &m.news[news.Region]
	if news.Claim < old.Claim {
		return nil
	} else if old.Claim == 0 {
		m.unheard--
	}
	more := map[spatial.Wall]int{}
	for _, wall := range slices.Concat(news.Added, old.Removed) {
		more[wall]++
	}
	for _, wall := range slices.Concat(news.Removed, old.Added) {
		more[wall]--
	}
	for wall, count := range more {
		err = errors.Join(err, m.adjust(wall, count))
	}
	*old = news
	return err
}

func (m *wallMirror) adjust(wall spatial.Wall, count int) error {
	ids := m.ids[wall]
	for ; count > 0; count-- {
		id, err := m.walls.Add(wall)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	for ; count < 0 && len(ids) > 0; count, ids = count+1, ids[1:] {
		m.walls.Remove(ids[0])
	}
	if m.ids[wall] = ids; len(ids) == 0 {
		delete(m.ids, wall)
	}
	return nil
}
