package cluster

import (
	"errors"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/spatial"
)

// wallMirror makes a gateway's walls those that each region's worker announces.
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
