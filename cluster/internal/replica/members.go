package replica

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// audienceMembers passes the members of Custom audiences between nodes. They travel in the same record as the value, so no
// node can have a newer value than list.
type audienceMembers struct {
	index *Index
	// publisher is nil on a gateway, which evaluates no audience.
	publisher *Publisher
	scratch   []byte
}

func (m *audienceMembers) Given(entity ecs.Entity, column *schema.Column) ([]ecs.PlayerID, bool) {
	e := m.index.at(entity)
	if e == nil || e.Own && !e.Guest {
		return nil, e == nil
	}
	return m.index.membersOf(e, column), true
}

func (m *audienceMembers) Marked(entity ecs.Entity) {
	if e := m.index.at(entity); e != nil {
		e.Guest = false
	}
}

func (m *audienceMembers) Evaluated(entity ecs.Entity, column *schema.Column, members []ecs.PlayerID) {
	m.scratch = codec.Marshal(m.scratch[:0], &members, nil)
	m.publisher.record(m.index.at(entity), m.index.members[column], m.scratch, len(members) > 0)
}

func (ks *kinds) membersOf(e *Entry, column *schema.Column) []ecs.PlayerID {
	data, found := e.get(ks.members[column].Index)
	if !found {
		return nil
	}
	members, err := codec.Unmarshal[[]ecs.PlayerID](data, nil)
	if err != nil {
		return nil
	}
	return members
}
