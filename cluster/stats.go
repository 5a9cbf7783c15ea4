package cluster

import (
	"time"

	"github.com/sightline/sightline/cluster/internal/node"
)

// Stats describes a node as of its last tick.
type Stats struct {
	// Regions and Simulated count what a worker has authority over. Known counts all the entities that a node has.
	Regions, Simulated, Known int
	// Leaving counts the objects that wait to be handed to another region, and Handovers the entities that have been.
	Leaving   int
	Handovers uint64
	// Repairs counts the times that the node missed a message, and was sent full state.
	Repairs uint64
	// BytesSent and BytesReceived count what passed between nodes, and BytesJournaled the checkpoints and handovers stored.
	BytesSent, BytesReceived, BytesJournaled uint64
	// Busy is the time that its ticks and the exchanges between them have taken.
	Busy time.Duration
}

func statsOf(n *node.Node) Stats {
	return Stats{
		Known: n.World.Len(), Repairs: n.Network.Repairs, Busy: n.Busy,
		BytesSent: n.Network.BytesSent, BytesReceived: n.Network.BytesReceived, BytesJournaled: n.Store.Journals.BytesWritten.Load(),
	}
}
