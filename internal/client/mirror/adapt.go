package mirror

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/schema"
)

// This file reads frames from another build. Each of its columns that is not the client's own is kept as a foreign one,
// since the next differences count from it. What the client knows of that is copied to its own, so all else sees only those.

// sent is the sender's schema, by which frames are read.
type sent struct {
	schema  *schema.Schema
	columns []*column
	public  []*column // in the order in which records list them
	// foreign are those of the columns that are not the client's own.
	foreign []*column
}

// Adapt has an empty mirror read the frames of another build, or with nil, of its own.
func (m *Mirror) Adapt(a *compat.Adapter) {
	m.adapter, m.sent = a, sent{schema: m.schema}
	if a != nil {
		m.sent.schema = a.Theirs
	}
	for i, theirs := range m.sent.schema.Columns {
		switch {
		case a == nil:
			m.sent.columns = append(m.sent.columns, &m.columns[i])
		case a.Columns[i].Same:
			m.sent.columns = append(m.sent.columns, &m.columns[a.Columns[i].Own.Index])
		default:
			c := &column{Column: theirs, foreign: &a.Columns[i]}
			c.layOut()
			m.sent.columns, m.sent.foreign = append(m.sent.columns, c), append(m.sent.foreign, c)
		}
	}
	for _, column := range delta.Rank(m.sent.schema) {
		m.sent.public = append(m.sent.public, m.sent.columns[column.Index])
	}
}

// copyForeign follows a change of a foreign column. It notes one only if the client can see it.
func (m *Mirror) copyForeign(id LocalID, from *column, gone bool) {
	if from.foreign.Own == nil {
		return
	}
	switch own := &m.columns[from.foreign.Own.Index]; {
	case gone:
		m.dropColumn(id, own)
	case own.Plan != nil:
		m.copyWords(id, from, own)
	default:
		m.copyValue(id, from, own)
	}
}

func (m *Mirror) copyWords(id LocalID, from, own *column) {
	changed := !own.rows.Has(id)
	if changed {
		own.rows.Add(id)
	}
	theirs, words := from.words(id), own.words(id)
	for i, at := range from.foreign.Words {
		word := from.foreign.Zero[i]
		if at >= 0 {
			word = theirs[at]
		}
		changed, words[i] = changed || word != words[i], word
	}
	if changed {
		m.note(id, own, false)
	}
}

func (m *Mirror) copyRefs(id LocalID, from *column) {
	if from.foreign.Own == nil || len(from.foreign.Refs) == 0 {
		return
	}
	theirs, refs := from.refs(id), m.columns[from.foreign.Own.Index].refs(id)
	for i, at := range from.foreign.Refs {
		if at >= 0 {
			refs[i] = theirs[at]
		}
	}
	refs[len(from.foreign.Refs)] = m.tick
}

func (m *Mirror) copyValue(id LocalID, from, own *column) {
	newest := from.values.Get(id).newest()
	bytes, err := from.foreign.Values.Append(nil, newest.bytes, maxConverted)
	if err != nil {
		m.err = cmp.Or(m.err, err)
		return
	}
	held := own.values.Put(id)
	if *held == nil {
		*held = &heldValue{}
	}
	// The same id in the same bytes may by now stand for another entity.
	changed := len((*held).versions) == 0 || len((*held).resolved) > 0 || !slices.Equal((*held).newest().bytes, bytes)
	(*held).versions = append((*held).versions[:0], version{newest.tick, bytes})
	if changed {
		m.note(id, own, false)
	}
}

// maxConverted leaves room for the fields that a recording lacks.
const maxConverted = 8 * codec.MaxValueSize
