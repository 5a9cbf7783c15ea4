package replica

import (
	"iter"

	"github.com/sightline/sightline/internal/dense"
)

// Feed is what a worker has to say to one other node.
type Feed struct {
	Node    uint64
	Gateway bool
	// Foreign is set for a node of another build. It converts each record, and so is sent only whole ones.
	Foreign bool
	// State is the operations for the next packet.
	State []byte
	// ends are the operations that ended a copy lately, oldest first.
	ends []end
	// Each copy has a small handle, from 1, which is short to send and quick to look up.
	lastHandle  uint32
	freeHandles []uint32
}

type end struct {
	code byte
	tick uint64
	of   Identity
}

func (f *Feed) reach() reach { return reachOf(f.Gateway) }

func reachOf(gateway bool) reach {
	if gateway {
		return toGateways
	}
	return toGhosts
}

func (f *Feed) newHandle() uint32 {
	if len(f.freeHandles) > 0 {
		return dense.Pop(&f.freeHandles)
	}
	f.lastHandle++
	return f.lastHandle
}

func (p *Publisher) endCopy(d delivery, code byte, of Identity) {
	f := d.feed
	for len(f.ends) > 0 && f.ends[0].tick+p.index.config.Timeout < *p.index.config.Now {
		f.ends = f.ends[1:]
	}
	f.State, f.ends = appendOp(f.State, code, of), append(f.ends, end{code, *p.index.config.Now, of})
	if d.handle != 0 {
		f.freeHandles = append(f.freeHandles, d.handle)
	}
}

// Restart has the next Publish make a full packet of the node's own entities. It begins with how copies have lately
// ended, since the state alone would not tell an entity that died from one that was handed over, nor end a copy that
// the receiver still has from the worker before.
func (p *Publisher) Restart(f *Feed, own iter.Seq[*Entry]) {
	f.State, f.lastHandle, f.freeHandles = f.State[:0], 0, nil
	for _, end := range f.ends {
		f.State = appendOp(f.State, end.code, end.of)
	}
	for e := range own {
		if d := e.deliveryTo(f); d != nil {
			d.whole, d.handle = true, 0
		}
		p.Readdress(e)
	}
}
