package replica

import (
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/schema"
)

// Version 1 of the format had no catalog. All of it was written with the schema that founded the cluster, of which the
// manifest has a name and a checksum for each kind of part and each type. This file makes a catalog from those.

// founding is the schema of a cluster's manifest.
type founding struct {
	kinds, rest []schema.Entry
	converter   func() *Converter
}

// SetFounding takes the types of the cluster's manifest, before any region is read.
func (format *Format) SetFounding(entries []schema.Entry) {
	end := max(0, slices.IndexFunc(entries, func(e schema.Entry) bool { return strings.HasPrefix(e.Name, "component ") }))
	f := &founding{kinds: entries[:end], rest: entries[end:]}
	f.converter = sync.OnceValue(func() *Converter { return f.newConverter(format) })
	format.founding = f
}

// ConverterFromVersion1 takes a page's checksum of its kinds of part.
func (format *Format) ConverterFromVersion1(fingerprint uint32) (*Converter, error) {
	if fingerprint != crc32.ChecksumIEEE(codec.Marshal(nil, &format.founding.kinds, nil)) {
		return nil, errors.New("it was written with other components than the cluster was founded with")
	}
	return format.founding.converter(), nil
}

func (f *founding) newConverter(format *Format) *Converter {
	theirs := &catalog{}
	var unknown []int
	for i := range f.kinds {
		name, r := f.parseKind(i)
		if r == componentRole && f.has("input "+name) && slices.ContainsFunc(format.schema.Inputs, func(m *schema.Message) bool { return m.Relayed && m.Name == name }) {
			r = inputRole
		}
		// The other kinds of a type come right after its first.
		if r == componentRole || r == inputRole || r == valueRole && f.kinds[i-1].Name != "carried "+name {
			entry, found := f.recognize(format, name, i, theirs.Types)
			if !found {
				unknown = append(unknown, len(theirs.Types))
			}
			theirs.Types = append(theirs.Types, entry)
		}
		theirs.Kinds = append(theirs.Kinds, storedKind{r, uint32(max(len(theirs.Types)-1, 0))})
	}
	for _, entry := range f.rest {
		if name, isPrefab := strings.CutPrefix(entry.Name, "prefab "); isPrefab {
			theirs.Prefabs = append(theirs.Prefabs, name)
		}
	}
	c := format.newConverter(theirs)
	for _, at := range unknown {
		if v := c.types[at]; v.Target != stored.Unknown {
			v.Err = fmt.Errorf("%w: %s had other fields, which version 1 of the format does not describe: "+
				"Migrate it from a copy of the old type, or first run the cluster once with the old schema", stored.ErrDropped, v.Entry.Name)
		}
	}
	return c
}

// parseKind undoes the names that initKinds gives. A registered type that was stored has componentRole too, since it has only one kind.
func (f *founding) parseKind(number int) (typeName string, _ role) {
	name := f.kinds[number].Name
	switch {
	case number <= teleportKind:
		return "", ownRole
	case strings.HasPrefix(name, "members of "):
		return "", membersRole
	case strings.HasSuffix(name, " for gateways"):
		return "", twinRole
	case strings.HasPrefix(name, "carried and stored "):
		return strings.TrimPrefix(name, "carried and stored "), valueRole
	}
	return strings.TrimPrefix(name, "carried "), componentRole
}

func (f *founding) has(name string) bool {
	return slices.ContainsFunc(f.rest, func(e schema.Entry) bool { return e.Name == name })
}

// recognize describes the type of a kind, if one of this node's types, or what its first migration takes, gives the checksum.
func (f *founding) recognize(format *Format, name string, number int, earlier stored.Catalog) (entry stored.Entry, found bool) {
	entry = stored.Entry{Name: name, Version: 1}
	if number <= teleportKind+len(builtIn) {
		entry.Name = builtInPrefix + name
	}
	for i, t := range format.described.types {
		guess := entry
		guess.Package = t.Package
		taken := slices.ContainsFunc(earlier, func(e stored.Entry) bool { return e.Name == guess.Name && e.Package == guess.Package })
		if taken || t.Name != guess.Name && !guess.IsAmong(t.Formerly) {
			continue
		}
		if custom, known := f.hadFunctions(f.kinds[number].Name); custom || !known && t.Codec == nil {
			return guess, true
		}
		for _, typ := range []reflect.Type{t.FirstType(), format.described.goTypes[i]} {
			if typ != nil && guess.Description == nil {
				guess.Description = codec.ExactFor(typ).DescribeFormer(name, func(layout string) bool { return isLayoutOf(f.kinds[number], layout) })
			}
		}
		if guess.Description != nil {
			return guess, true
		}
	}
	return entry, false
}

// hadFunctions reports a stored type that the game's own functions wrote. The manifest does not say so for the Server audience.
func (f *founding) hadFunctions(name string) (custom, known bool) {
	for audience := range schema.Custom + 1 {
		checksum := crc32.ChecksumIEEE(fmt.Append(nil, audience, true, "custom"))
		custom = custom || slices.Contains(f.rest, schema.Entry{Name: "component " + name, Checksum: checksum})
	}
	return custom, f.has("component "+name) || strings.HasPrefix(name, "carried ")
}

func isLayoutOf(kind schema.Entry, layout string) bool {
	for _, h := range []home{inArche, inStore} {
		for _, goes := range []reach{everywhere, toWorkers, withAuthority} {
			if kind.Checksum == kindChecksum(h, goes, layout) {
				return true
			}
		}
	}
	return false
}

func kindChecksum(h home, goes reach, layout string) uint32 {
	return crc32.ChecksumIEEE([]byte(fmt.Sprint(h, goes) + layout))
}
