package mirror

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/delta"
)

// This file reads frames from another build. Each of its columns that is not the client's own is kept as a foreign one,
// since the next differences count from it. What the client knows of that is copied to its own, so all else sees only those.

// Adapt has an empty mirror read the frames of another build, or with nil, of its own.
func (p *Parser) Adapt(a *compat.Adapter) {
	s := p.state
	*p, s.foreign, s.decoder.Columns = Parser{state: s, Adapter: a, Schema: s.schema}, nil, nil
	if a != nil {
		p.Schema = a.Theirs
	}
	for i, theirs := range p.Schema.Columns {
		switch {
		case a == nil:
			p.columns = append(p.columns, &s.columns[i])
		case a.Columns[i].Same:
			p.columns = append(p.columns, &s.columns[a.Columns[i].Own.Index])
		default:
			c := new(newColumn(theirs, &a.Columns[i]))
			p.columns, s.foreign = append(p.columns, c), append(s.foreign, c)
		}
	}
	for _, column := range delta.Rank(p.Schema) {
		c := p.columns[column.Index]
		p.public, s.decoder.Columns = append(p.public, c), append(s.decoder.Columns, &c.plain)
	}
}

// copyForeign follows the changes of the foreign columns. It notes one only if the client can see it.
func (s *State) copyForeign() {
	for _, from := range s.foreign {
		if from.foreign.Own != nil {
			s.err = cmp.Or(s.err, s.columns[from.foreign.Own.Index].follow(from))
		}
		from.forgetChanges()
	}
}

func (c *column) follow(from *column) (err error) {
	for _, id := range from.cleared {
		c.drop(id)
	}
	for _, id := range from.plain.Changed {
		switch {
		case !from.has(id):
		case c.Plan != nil:
			c.copyWords(id, from)
		default:
			err = cmp.Or(err, c.copyValue(id, from))
		}
	}
	return err
}

func (c *column) copyWords(id LocalID, from *column) {
	changed := c.addRow(id)
	theirs, words := from.words(id), c.words(id)
	for i, at := range from.foreign.Words {
		word := from.foreign.Zero[i]
		if at >= 0 {
			word = theirs[at]
		}
		changed, words[i] = changed || word != words[i], word
	}
	if changed {
		c.noteChange(id)
	}
	if len(from.foreign.Refs) == 0 || len(from.Plan.Refs) == 0 {
		return
	}
	theirs, refs := from.refs(id), c.refs(id)
	for i, at := range from.foreign.Refs {
		if at >= 0 {
			refs[i] = theirs[at]
		}
	}
	refs[len(from.foreign.Refs)] = theirs[len(from.Plan.Refs)]
}

// maxConverted leaves room for the fields that a recording lacks.
const maxConverted = 8 * codec.MaxValueSize

func (c *column) copyValue(id LocalID, from *column) error {
	newest := from.values.Get(id).newest()
	bytes, err := from.foreign.Values.Append(nil, newest.bytes, maxConverted)
	if err != nil {
		return err
	}
	held := c.value(id)
	// The same id in the same bytes may by now stand for another entity.
	if len(held.versions) == 0 || len(held.resolved) > 0 || !slices.Equal(held.newest().bytes, bytes) {
		c.noteChange(id)
	}
	held.versions = append(held.versions[:0], version{newest.tick, bytes})
	return nil
}
