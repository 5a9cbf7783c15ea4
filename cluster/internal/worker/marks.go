package worker

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/internal/codec"
)

// marks say which letters each entity has had lately. They are part of its record, so they are stored with what the letters did.
type marks struct {
	index    *replica.Index
	clock    *node.Clock
	calm     *node.Calm
	unlogged *replica.Set
	of       map[*replica.Entry][]mark
}

// A mark is the last letter that an entity has had from one sender.
type mark struct {
	Sender, Serial, Tick uint64
	// OnTrial is set while the next letter is, and Deaths counts the trials of that which no worker finished.
	OnTrial bool
	Deaths  uint8
}

// find returns the zero mark for a sender that the entity has not heard from.
func (ms *marks) find(e *replica.Entry, sender uint64) mark {
	for _, m := range ms.of[e] {
		if m.Sender == sender {
			return m
		}
	}
	return mark{}
}

// before returns the mark that a letter would advance.
func (ms *marks) before(l *letter.Letter) mark { return ms.find(ms.index.Find(l.Entity), l.Sender) }

// edit does nothing for an entity that this worker does not simulate.
func (ms *marks) edit(c correspondence, change func(*mark)) {
	e := ms.index.Find(c.entity)
	if e == nil || !e.Own {
		return
	}
	m := ms.find(e, c.sender)
	m.Sender, m.Tick = c.sender, ms.clock.Tick
	change(&m)
	ms.of[e] = append(slices.DeleteFunc(ms.of[e], func(old mark) bool { return old.Sender == c.sender }), m)
	ms.unlogged.Add(e)
}

// advance passes a letter. If a trial of many was fatal, the suspects after it are each still to be tried alone.
func (ms *marks) advance(l *letter.Letter) {
	ms.edit(correspondence{l.Sender, l.Entity}, func(m *mark) {
		m.Serial, m.OnTrial, m.Deaths = l.Serial, m.OnTrial && m.Deaths == 0, min(m.Deaths, 1)
		if l.Kind == letter.Tell && !l.Suspect {
			m.Deaths = 0
		}
	})
}

// save returns the Mail of an entity's record.
func (ms *marks) save(e *replica.Entry) []byte {
	if list := ms.of[e]; list != nil {
		return codec.Marshal(nil, new(list), nil)
	}
	return nil
}

// restore takes the Mail of a record that has just been assumed, and whether its last worker died.
func (ms *marks) restore(record replica.Record, died bool) {
	if len(record.Mail) == 0 {
		return
	}
	list, err := codec.Unmarshal[[]mark](record.Mail, nil)
	e := ms.index.Find(record.ID)
	if err != nil || e == nil || !e.Own || ms.of[e] != nil {
		return
	}
	ms.of[e] = list
	for i := range list {
		if list[i].OnTrial && died {
			list[i].Deaths++
		}
		list[i].OnTrial = false
	}
}

func (ms *marks) forget(e *replica.Entry) { delete(ms.of, e) }

// sweep forgets a mark only after a long calm, in which any worker that still had its letter would have sent it again.
func (ms *marks) sweep() {
	const timeouts = 6
	for e, list := range ms.of {
		ms.of[e] = slices.DeleteFunc(list, func(m mark) bool { return ms.calm.Passed(timeouts*ms.clock.Timeout, m.Tick) })
		if len(ms.of[e]) == 0 {
			delete(ms.of, e)
		}
	}
}
