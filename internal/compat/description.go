// Package compat lets a client follow a server, or a recording, whose schema is not quite its own.
//
// The server describes its schema, and goes on encoding once for everyone. The client does all the rest: it reads frames
// by the server's layouts and keeps what it knows, and it writes inputs and commands as the server's build would.
package compat

import (
	"errors"
	"fmt"
	"hash/crc64"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// version is the first byte of a description. The rest is the exact bytes of the type description.
const version = 1

// MaxDescription is the most bytes in one.
const MaxDescription = 4 << 20

type description struct {
	// Columns are the public ones, the position first, and then the personal ones.
	Columns                  []described
	Public, Axes             uint32
	Events, Commands, Inputs []described
	Prefabs                  []string
}

// described is one type.
type described struct {
	// Name and Checksum are those of its entry in the handshake.
	Name     string
	Checksum uint32
	options
	// It has a Plan if it is sent field by field, and else Shapes, unless the game writes it itself.
	Plan   codec.SentPlan
	Shapes []codec.SentShape
}

// options are what two builds must agree on, whatever the fields.
type options struct {
	Audience                                              schema.Audience
	IsOwner, HasPlan, Stored, Custom, Unreliable, Relayed bool
}

// Describe tells all that a client must know of a schema. Types for the Server audience are not in it.
func Describe(s *schema.Schema) []byte {
	return codec.Marshal([]byte{version}, describe(s), nil)
}

// Digest stands for a description in a hello. It is never 0.
func Digest(described []byte) uint64 {
	return crc64.Checksum(described, crc64.MakeTable(crc64.ISO)) | 1
}

func describe(s *schema.Schema) *description {
	d := &description{Public: uint32(len(s.Public)), Axes: uint32(s.Axes), Prefabs: s.Prefabs}
	entries := s.Handshake()
	next := func(o options) described {
		entry := entries[0]
		entries = entries[1:]
		return described{Name: entry.Name, Checksum: entry.Checksum, options: o}
	}
	for _, c := range s.Columns {
		t := next(options{Audience: c.Audience, IsOwner: c == s.Owner, HasPlan: c.Plan != nil, Stored: c.Stored})
		if t.HasPlan {
			t.Plan = c.Plan.Sent()
		} else {
			t.Shapes = c.Codec.Shapes()
			t.Custom = t.Shapes == nil
		}
		d.Columns = append(d.Columns, t)
	}
	list := func(messages schema.Messages) (types []described) {
		for _, m := range messages {
			t := next(options{Unreliable: m.Unreliable, Relayed: m.Relayed})
			t.Shapes = m.Codec.Shapes()
			types = append(types, t)
		}
		return types
	}
	d.Events, d.Commands, d.Inputs = list(s.Events), list(s.Commands), list(s.Inputs)
	return d
}

var errMalformed = errors.New("the description of the schema is malformed")

func parse(data []byte) (*description, error) {
	switch {
	case len(data) == 0 || len(data) > MaxDescription:
		return nil, errMalformed
	case data[0] != version:
		return nil, fmt.Errorf("the description of the schema has version %d, but this build reads version %d", data[0], version)
	}
	d, err := codec.Unmarshal[description](data[1:], nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	return &d, nil
}

// outline makes as much of a schema as it takes to read frames. It has no Go types.
func (d *description) outline() (*schema.Schema, error) {
	public := int(min(d.Public, schema.MaxPublic+1))
	if public < 1 || public > min(len(d.Columns), schema.MaxPublic) || len(d.Columns)-public > schema.MaxPersonal {
		return nil, errMalformed
	}
	s := &schema.Schema{Prefabs: d.Prefabs, Events: outlineMessages(d.Events), Commands: outlineMessages(d.Commands), Inputs: outlineMessages(d.Inputs)}
	for i, t := range d.Columns {
		c := &schema.Column{Identity: schema.Identity{Name: t.Name}, Index: i, Audience: t.Audience}
		if i >= public {
			c.Bit = 1 << (i - public)
		}
		if t.IsOwner {
			s.Owner = c
		}
		if err := t.outline(c); err != nil {
			return nil, fmt.Errorf("%w: %.100q: %w", errMalformed, t.Name, err)
		}
		if len(t.Plan.Refs) > 0 {
			s.Referring = append(s.Referring, c)
		}
		s.Columns = append(s.Columns, c)
	}
	s.Public, s.Personal, s.Position = s.Columns[:public], s.Columns[public:], s.Columns[0]
	return s, nil
}

func (t *described) outline(c *schema.Column) (err error) {
	switch public := t.HasPlan && t.Audience == schema.Everyone; {
	case public != (c.Bit == 0):
		err = errors.New("it is in the wrong list")
	case t.HasPlan:
		c.Plan, err = t.Plan.Plan()
	default:
		c.Codec = &codec.Codec{} // it can only patch bytes
	}
	return err
}

func outlineMessages(types []described) (messages schema.Messages) {
	for i, t := range types {
		messages = append(messages, &schema.Message{Identity: schema.Identity{Name: t.Name}, Index: i, Unreliable: t.Unreliable})
	}
	return messages
}

// Outline returns as much of a described schema as it takes to read and write frames. It has no Go types.
func Outline(described []byte) (*schema.Schema, error) {
	d, err := parse(described)
	if err != nil {
		return nil, err
	}
	return d.outline()
}
