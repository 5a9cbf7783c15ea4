package compat

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// A Translation reads the messages of another server, of whose schema and this one's either only adds to the other.
type Translation struct{ Events, Commands, Inputs Kinds }

// Kinds are the other server's events, commands or inputs.
type Kinds struct {
	// Theirs have no Go types.
	Theirs schema.Messages
	// forth and back are beside Theirs.
	forth, back []Message
}

// NewTranslation takes the other server's description.
func NewTranslation(own *schema.Schema, described []byte) (*Translation, error) {
	theirs, err := parse(described)
	if err != nil {
		return nil, err
	}
	ours, t := describe(own), &Translation{}
	return t, errors.Join(
		t.Events.match(own.Events, ours.Events, theirs.Events),
		t.Commands.match(own.Commands, ours.Commands, theirs.Commands),
		t.Inputs.match(own.Inputs, ours.Inputs, theirs.Inputs))
}

func (k *Kinds) match(own schema.Messages, ours, theirs []described) error {
	k.Theirs, k.forth, k.back = outlineMessages(theirs), make([]Message, len(theirs)), make([]Message, len(theirs))
	m := matcher{Recording} // either side may lack a type or a field
	places, err := m.pair(ours, theirs)
	for i := 0; i < len(places) && err == nil; i++ {
		if at := places[i]; at >= 0 {
			var backErr error
			k.forth[at], err = convertMessage(&theirs[at], &ours[i], own[i], m.incoming())
			k.back[at], backErr = convertMessage(&ours[i], &theirs[at], k.Theirs[at], m.incoming())
			err = cmp.Or(err, backErr)
		}
	}
	return err
}

// Translate returns a value of one of Theirs as this build writes it, or no kind if this build lacks the type. whole is
// set if all the fields that were left out had their defaults.
func (k *Kinds) Translate(theirs *schema.Message, value []byte) (kind *schema.Message, translated []byte, whole bool, err error) {
	forth, back := k.forth[theirs.Index], k.back[theirs.Index]
	if forth.To == nil {
		return nil, nil, false, nil
	}
	translated, err = forth.Values.Append(nil, value, codec.MaxValueSize)
	if err != nil {
		return nil, nil, false, err
	}
	again, err := back.Values.Append(nil, translated, codec.MaxValueSize)
	return forth.To, translated, bytes.Equal(again, value), err
}
