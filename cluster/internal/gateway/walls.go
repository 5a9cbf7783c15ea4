package gateway

import (
	"errors"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/spatial"
)

// walls makes a gateway's walls those that each region's worker announces.
type walls struct {
	// Unheard counts the regions with no news yet.
	Unheard int

	standing *spatial.Walls
	ids      map[spatial.Wall][]spatial.WallID
	news     []letter.NewsBody // by region
}

func newWalls(standing *spatial.Walls, regions int) *walls {
	w := &walls{regions, standing, map[spatial.Wall][]spatial.WallID{}, make([]letter.NewsBody, regions)}
	for id, wall := range standing.All() {
		w.ids[wall] = append(w.ids[wall], id)
	}
	return w
}

// follow passes over the news of a region's former worker.
func (w *walls) follow(news letter.NewsBody) (err error) {
	old := &w.news[news.Region]
	if news.Claim < old.Claim {
		return nil
	} else if old.Claim == 0 {
		w.Unheard--
	}
	more := map[spatial.Wall]int{}
	for _, wall := range slices.Concat(news.Added, old.Removed) {
		more[wall]++
	}
	for _, wall := range slices.Concat(news.Removed, old.Added) {
		more[wall]--
	}
	for wall, count := range more {
		err = errors.Join(err, w.adjust(wall, count))
	}
	*old = news
	return err
}

func (w *walls) adjust(wall spatial.Wall, count int) error {
	ids := w.ids[wall]
	for ; count > 0; count-- {
		id, err := w.standing.Add(wall)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	for ; count < 0 && len(ids) > 0; count, ids = count+1, ids[1:] {
		w.standing.Remove(ids[0])
	}
	w.ids[wall] = ids
	if len(ids) == 0 {
		delete(w.ids, wall)
	}
	return nil
}
