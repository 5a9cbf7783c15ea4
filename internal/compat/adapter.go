package compat

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// Source says what a client follows, and so which differences it accepts.
type Source uint8

const (
	// Server may have gained types and fields, and have nothing else changed.
	Server Source = iota
	// Recording may also lack some, which then have their default or zero values. Nothing is sent to it.
	Recording
)

// Adapter relates another build's schema to a client's own.
type Adapter struct {
	Digest uint64
	// Theirs is only good for reading frames. It has no Go types.
	Theirs *schema.Schema
	// Columns and Events are by their index in Theirs, and Commands and Inputs by that in the client's own schema.
	Columns                  []Column
	Events, Commands, Inputs []Message
}

// Column says what becomes of one of theirs.
type Column struct {
	// Own is nil for a type that the client lacks.
	Own *schema.Column
	// Same is set if it has their very layout. Otherwise a plain one has Words and Refs, and any other has Values.
	Same bool
	// Words and Refs give, for each of the client's, the index of theirs, or -1. Zero has the words for those.
	Words, Refs []int
	Zero        []uint64
	Values      *Conversion
}

// Message says what becomes of an event, a command or an input.
type Message struct {
	// To is the receiver's kind. It is nil for an event that the client lacks.
	To     *schema.Message
	Values *Conversion
}

// New names the first difference that the client cannot follow. It returns nil if there is no difference at all.
func New(own *schema.Schema, described []byte, source Source) (*Adapter, error) {
	return newAdapter(own, describe(own), described, source)
}

// CheckAdds names the first difference that would keep a client of the older schema from a server of the newer.
func CheckAdds(older, newer []byte) error {
	ours, err := parse(older)
	if err != nil {
		return err
	}
	own, err := ours.outline()
	if err == nil {
		_, err = newAdapter(own, ours, newer, Server)
	}
	return err
}

func newAdapter(own *schema.Schema, ours *description, described []byte, source Source) (*Adapter, error) {
	theirs, err := parse(described)
	if err != nil {
		return nil, err
	}
	a := &Adapter{Digest: Digest(described)}
	a.Theirs, err = theirs.outline()
	if err != nil {
		return nil, err
	}
	if ours.equals(theirs) {
		return nil, nil
	}
	m := matcher{source}
	err = a.matchColumns(m, own, ours, theirs)
	if err == nil {
		err = a.matchEvents(m, own, ours, theirs)
	}
	if err == nil && source == Server {
		a.Commands, err = m.outgoing(ours.Commands, theirs.Commands, a.Theirs.Commands)
	}
	if err == nil && source == Server {
		a.Inputs, err = m.outgoing(ours.Inputs, theirs.Inputs, a.Theirs.Inputs)
	}
	if err == nil {
		err = m.checkPrefabs(ours.Prefabs, theirs.Prefabs)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

func (d *description) equals(other *description) bool {
	same := func(a, b described) bool { return a.Name == b.Name && a.Checksum == b.Checksum }
	return slices.Equal(d.Prefabs, other.Prefabs) && slices.EqualFunc(
		slices.Concat(d.Columns, d.Events, d.Commands, d.Inputs), slices.Concat(other.Columns, other.Events, other.Commands, other.Inputs), same)
}

type matcher struct{ source Source }

// pair returns, for each of ours, its index among theirs, or -1.
func (m matcher) pair(ours, theirs []described) (places []int, err error) {
	for _, t := range ours {
		at := slices.IndexFunc(theirs, func(other described) bool { return other.Name == t.Name })
		switch {
		case at < 0 && m.source == Server:
			return nil, fmt.Errorf("the server has not registered %s", t.Name)
		case at >= 0 && theirs[at].options != t.options:
			return nil, fmt.Errorf("%s has another audience or other options on the client", t.Name)
		}
		places = append(places, at)
	}
	return places, nil
}

// incoming is the rule for a field that the client has and the other side lacks.
func (m matcher) incoming() rule { return rule{drops: true, fills: m.source == Recording} }

func (a *Adapter) matchColumns(m matcher, own *schema.Schema, ours, theirs *description) error {
	places, err := m.pair(ours.Columns, theirs.Columns)
	if err != nil {
		return err
	}
	a.Columns = make([]Column, len(theirs.Columns))
	for i, at := range places {
		if at < 0 {
			continue
		}
		c, mine, other := &a.Columns[at], &ours.Columns[i], &theirs.Columns[at]
		c.Own, c.Same = own.Columns[i], mine.Checksum == other.Checksum || mine.Custom
		switch {
		case c.Same:
		case mine.HasPlan:
			err = c.matchPlan(m, mine.Plan, other.Plan)
		default:
			c.Values, err = newConversion(c.Own.Name, other.Shapes, mine.Shapes, m.incoming())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", mine.Name, err)
		}
	}
	position := a.Columns[0]
	if position.Own != own.Position || theirs.Axes != ours.Axes || !position.Same && !leads(position.Words[:min(int(ours.Axes), len(position.Words))]) {
		return fmt.Errorf("the client has another transform, or other axes in %s", own.Position.Name)
	}
	return nil
}

func leads(places []int) bool {
	for i, at := range places {
		if at != i {
			return false
		}
	}
	return true
}

func (c *Column) matchPlan(m matcher, ours, theirs codec.SentPlan) error {
	for _, word := range ours.Words {
		at := slices.IndexFunc(theirs.Words, func(other codec.SentWord) bool { return other.Name == word.Name })
		switch {
		case at < 0 && m.source == Server:
			return errLacking(word.Name)
		case at >= 0 && theirs.Words[at] != word:
			return errChanged(word.Name)
		}
		c.Words = append(c.Words, at)
	}
	for _, name := range ours.Refs {
		at := slices.Index(theirs.Refs, name)
		if at < 0 && m.source == Server {
			return errLacking(name)
		}
		c.Refs = append(c.Refs, at)
	}
	c.Zero = make([]uint64, len(ours.Words))
	if m.source == Recording {
		_ = c.Own.Plan.Load(c.Own.New(), c.Zero) // a range without 0 gives the nearest number in it
	}
	return nil
}

func errLacking(field string) error { return fmt.Errorf("the server has no field %s", field) }

func errChanged(field string) error {
	return fmt.Errorf("field %s has another type or other tags on the client", field)
}

func (a *Adapter) matchEvents(m matcher, own *schema.Schema, ours, theirs *description) error {
	places, err := m.pair(ours.Events, theirs.Events)
	a.Events = make([]Message, len(theirs.Events))
	for i := 0; i < len(places) && err == nil; i++ {
		if at := places[i]; at >= 0 {
			a.Events[at], err = convertMessage(&theirs.Events[at], &ours.Events[i], own.Events[i], m.incoming())
		}
	}
	return err
}

func (m matcher) outgoing(ours, theirs []described, kinds schema.Messages) ([]Message, error) {
	places, err := m.pair(ours, theirs)
	messages := make([]Message, len(ours))
	for i := 0; i < len(places) && err == nil; i++ {
		messages[i], err = convertMessage(&ours[i], &theirs[places[i]], kinds[places[i]], rule{needsDefaults: true})
	}
	return messages, err
}

func convertMessage(from, to *described, kind *schema.Message, r rule) (Message, error) {
	if from.Checksum == to.Checksum {
		return Message{To: kind}, nil
	}
	_, name, _ := strings.Cut(to.Name, " ")
	values, err := newConversion(name, from.Shapes, to.Shapes, r)
	if err != nil {
		return Message{}, fmt.Errorf("%s: %w", to.Name, err)
	}
	return Message{kind, values}, nil
}

// checkPrefabs wants one list to begin with the other, since a prefab's id is its place.
func (m matcher) checkPrefabs(ours, theirs []string) error {
	for i, name := range ours {
		switch {
		case i < len(theirs) && theirs[i] != name:
			return fmt.Errorf("the client registers prefab %s in another order: name new prefabs last", name)
		case i >= len(theirs) && m.source == Server:
			return errors.New("the server has not registered prefab " + name)
		}
	}
	return nil
}
