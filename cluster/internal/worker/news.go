package worker

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
)

// news tells other nodes which regions this worker has, and what has become of their walls.
type news struct {
	walls   *walls
	regions *regions
	network *node.Network
	mailer  *node.Mailer
	clock   *node.Clock
	// announced is a version of the walls.
	announced uint64
}

// survey mails the changes to walls that lie in the regions of other workers.
func (n *news) survey(lastingFrom uint64) {
	for _, change := range n.walls.survey(lastingFrom) {
		if region := n.walls.grid.OfWall(change.Wall); !n.regions.holds(region) {
			l := letter.New(letter.Wall, 0, change, nil)
			l.Region, l.Tick = region, n.clock.Tick
			n.mailer.Route(l)
		}
	}
}

// announce follows a survey. It sends the news of each region that is new to this worker, or whose walls have changed.
func (n *news) announce() {
	if n.announced == n.walls.surveyed && !slices.ContainsFunc(n.regions.Held, func(r *region) bool { return r.news == nil }) {
		return
	}
	n.announced = n.walls.surveyed
	added := n.walls.added()
	for _, r := range n.regions.Held {
		r.walls = added[r.Number]
		data := letter.New(letter.News, 0, letter.NewsBody{Region: r.Number, Claim: r.claim, Added: r.walls, Removed: n.walls.removed[r.Number]}, nil).Bytes()
		for _, p := range n.network.Peers {
			if r.news == nil || p.Gateway && !slices.Equal(data, r.news) {
				p.Post(data)
			}
		}
		r.news = data
	}
}

func (n *news) repeat(p *node.Peer) {
	for _, r := range n.regions.Held {
		if r.news != nil {
			p.Post(r.news)
		}
	}
}
