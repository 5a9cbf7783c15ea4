package inbox

import (
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// held are the events that wait for the drawn moment.
type held struct {
	waiting     dense.Queue[heldEvent]
	spare       [][]byte
	firingTick  uint64
	resolveThen codec.Resolver
}

type heldEvent struct {
	tick  uint64
	kind  *schema.Message
	bytes []byte
}

// Hold keeps the parsed events for Release, in place of Fire.
func (in *Inbox) Hold(tick uint64) {
	start := 0
	for _, a := range in.arrived {
		var bytes []byte
		if len(in.spare) > 0 {
			bytes = dense.Pop(&in.spare)[:0]
		}
		in.waiting.Push(heldEvent{tick, a.kind, append(bytes, in.bytes[start:a.bytesEnd]...)})
		start = a.bytesEnd
	}
}

// Release calls the game for the events of the frames up to a tick.
func (in *Inbox) Release(tick uint64) error {
	for in.waiting.Len() > 0 && in.waiting.At(0).tick <= tick {
		event := in.waiting.Pop()
		in.firingTick, in.spare = event.tick, append(in.spare, event.bytes)
		if err := in.Handlers.Call(event.kind, 0, event.bytes, in.resolveThen, false); err != nil {
			return err
		}
	}
	return nil
}
