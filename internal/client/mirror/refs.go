package mirror

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
)

// references lets an entity that comes or goes find those that refer to it, with no look at the others.
type references struct {
	referrers  dense.Set // the ids with a column that can hold references
	unresolved dense.Set // those of them that must be looked at again
	// mentions has every reference that was written to the world. It is made anew once it has doubled, since one that
	// is overwritten stays in it.
	mentions []mention
	latest   dense.Table[uint32] // by target: 1 + the place of its last mention
	renewAt  int
}

type mention struct {
	referrer LocalID
	earlier  uint32 // as in latest
}

func (rs *references) mention(referrer LocalID, target frame.NetID) {
	if target != 0 {
		latest := rs.latest.Put(target)
		rs.mentions = append(rs.mentions, mention{referrer, *latest})
		*latest = uint32(len(rs.mentions))
	}
}

// unsettle is for a target that has come or gone.
func (rs *references) unsettle(target frame.NetID) {
	for at := rs.latest.Get(target); at != 0; at = rs.mentions[at-1].earlier {
		rs.unresolved.Add(rs.mentions[at-1].referrer)
	}
	rs.latest.Delete(target)
}

// settle calls resolve for each id that must be looked at again. That must mention all the id's references.
func (rs *references) settle(resolve func(LocalID)) {
	const leastRenewed = 1024
	renew := len(rs.mentions) > max(rs.renewAt, leastRenewed)
	if renew {
		rs.mentions, rs.latest = rs.mentions[:0], dense.Table[uint32]{}
		for _, id := range rs.referrers.Keys() {
			rs.unresolved.Add(id)
		}
	}
	for _, id := range rs.unresolved.Keys() {
		resolve(id)
	}
	rs.unresolved.Clear()
	if renew {
		rs.renewAt = 2*len(rs.mentions) + rs.referrers.Len()
	}
}
