package flat

import (
	"errors"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/codec"
)

type subscription struct {
	signal Signal
	typ    uint32
}

// question is an input that the caller is being asked for.
type question struct {
	typ      *boundType // nil outside SignalInput
	input    codec.Pointer
	answered bool
}

// signal calls back, and lets the callback call in.
func (c *client) signal(signal Signal, typ uint32, e sightline.Entity, data []byte) {
	c.depth++
	c.inUse.Unlock()
	defer func() {
		c.inUse.Lock()
		c.depth--
	}()
	c.callback(signal, typ, numberOf(e), data)
}

// listen turns a signal on, so that one that nobody wants costs nothing.
func (c *client) listen(r Request) error {
	signal, err := codec.Unmarshal[Signal](r.Data, nil)
	if err != nil || signal >= SignalFault {
		return wrongArgument("the bytes %x name no signal that can be listened for", r.Data)
	}
	wanted := subscription{signal, NoType}
	if signal >= SignalChanged {
		wanted.typ = r.Type
	}
	switch {
	case c.listening[wanted]:
	case signal < SignalChanged:
		c.listenToWorld(signal)
	default:
		err = c.listenToType(signal, r.Type)
	}
	if err == nil {
		c.listening[wanted] = true
	}
	return err
}

func (c *client) listenToWorld(signal Signal) {
	tell := func(e sightline.Entity, data []byte) { c.signal(signal, NoType, e, data) }
	switch signal {
	case SignalConnect:
		c.OnConnect(func() { tell(sightline.Entity{}, nil) })
	case SignalDisconnect:
		c.OnDisconnect(func(cause error) { tell(sightline.Entity{}, appendFailure(nil, cause)) })
	case SignalSpawned:
		c.OnSpawned(func(e sightline.Entity) { tell(e, nil) })
	case SignalRemoved:
		c.OnRemoved(func(e sightline.Entity, why sightline.Reason) { tell(e, []byte{byte(why)}) })
	case SignalStale:
		c.OnStale(func(e sightline.Entity, stale bool) { tell(e, appendFlag(nil, stale)) })
	case SignalConfirmed:
		c.OnConfirmed(func(e sightline.Entity) { tell(e, nil) })
	case SignalDropped:
		c.OnDropped(func(e sightline.Entity, why sightline.Drop) { tell(e, []byte{byte(why)}) })
	}
}

func (c *client) listenToType(signal Signal, index uint32) error {
	roles := []description.Role{description.Component, description.Stored}
	switch signal {
	case SignalEvent:
		roles = []description.Role{description.Event}
	case SignalInput:
		roles = []description.Role{description.Input}
	}
	t, err := c.typeFor(index, roles...)
	if err != nil {
		return err
	}
	tell := func(e sightline.Entity) { c.signal(signal, index, e, nil) }
	switch signal {
	case SignalChanged:
		c.guest.Listen(c.guest.Mirror.Changed, t.column, tell)
	case SignalCleared:
		c.guest.Listen(c.guest.Mirror.Cleared, t.column, tell)
	case SignalEvent:
		c.guest.OnEvent(c.guest.Schema.Events.Find(t.Codec.Type()), func(event codec.Pointer) {
			data, _ := t.Codec.Append(nil, event, entityNumbers{}) // what came over the wire can be written again
			c.signal(signal, index, sightline.Entity{}, data)
		})
	case SignalInput:
		c.guest.Predictor.Provide(c.guest.Schema.Inputs.Find(t.Codec.Type()), func(e sightline.Entity, input codec.Pointer) (answered bool) {
			c.asked = question{typ: t, input: input}
			tell(e)
			answered, c.asked = c.asked.answered, question{}
			return answered
		})
	}
	return nil
}

func (c *client) answer(data []byte) error {
	t := c.asked.typ
	if t == nil {
		return errors.New("an input can be given only while it is asked for")
	}
	value, err := t.decode(data)
	if err != nil {
		return err
	}
	t.copy(c.asked.input, value)
	c.asked.answered = true
	return nil
}
