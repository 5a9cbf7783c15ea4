package schema

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
)

// Entry is one line of a schema's description: enough for the other side to say what differs.
type Entry struct {
	Name     string
	Checksum uint32
}

func newEntry(kind, name, layout string) Entry {
	return Entry{kind + " " + name, crc32.ChecksumIEEE([]byte(layout))}
}

// Handshake lists all that a server and a client must agree on, in the order that gives the wire's indexes.
func (s *Schema) Handshake() []Entry {
	return s.entries(func(kind string, types []described) (entries []Entry) {
		for _, t := range types {
			entries = append(entries, newEntry(kind, t.qualified, t.layout+t.details))
		}
		return entries
	})
}

// Describe is the part of Handshake that a cluster stores in format 1, so what it gives for a schema must never change.
// Types of one name are in the order of registration.
func (s *Schema) Describe() []Entry {
	return s.entries(func(kind string, types []described) (entries []Entry) {
		slices.SortFunc(types, func(a, b described) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.order-b.order) })
		for _, t := range types {
			entries = append(entries, newEntry(kind, t.Name, t.layout))
		}
		return entries
	})
}

type described struct {
	Identity
	layout, details string
}

// entries has list describe each group of types that are sorted together.
func (s *Schema) entries(list func(kind string, types []described) []Entry) (entries []Entry) {
	for _, columns := range [][]*Column{s.Public[:1], s.Public[1:], s.Personal} {
		var types []described
		for _, c := range columns {
			if c.Plan != nil {
				types = append(types, described{c.Identity, fmt.Sprint(c.Audience, c.Plan.Layout()), c.Plan.Details()})
			} else {
				types = append(types, described{c.Identity, fmt.Sprint(c.Audience, c.Stored, c.Codec.Layout()), c.Codec.Details()})
			}
		}
		entries = append(entries, list("component", types)...)
	}
	for i, messages := range []Messages{s.Events, s.Commands, s.Inputs} {
		var types []described
		for _, m := range messages {
			types = append(types, described{m.Identity, fmt.Sprint(m.Unreliable, m.Relayed, m.Codec.Layout()), m.Codec.Details()})
		}
		entries = append(entries, list([]string{"event", "command", "input"}[i], types)...)
	}
	for _, name := range s.Prefabs {
		entries = append(entries, newEntry("prefab", name, ""))
	}
	return entries
}
