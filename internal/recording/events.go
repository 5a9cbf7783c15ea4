package recording

import (
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// Event is one as it has been read. Kind is nil for one that is built in, which a replay has no use for.
type Event struct {
	Kind  *schema.Message
	Value *Value
	// Involved, if it has any, are what a player must receive to hear it.
	Involved []Name
	// Addressed is set if it is for everyone, or for the player whose view is read.
	Addressed bool
	// Personal is set if it names one player, so that no spectator hears it.
	Personal bool
}

func (e *Encoder) writeEvents(w *wire.Writer) {
	for number := range e.Events.Count() {
		event := e.Events.At(number)
		w.Flag(true)
		if !w.Flag(event.Kind != nil) {
			continue
		}
		w.Uint(uint64(event.Kind.Index))
		e.writeValue(w, event.Value, nil, NameOf)
		w.Flag(event.Everyone)
		w.Flag(event.Personal())
		for _, entity := range event.Involved {
			w.Flag(true)
			NameOf(entity).write(w)
		}
		w.Flag(false)
	}
	w.Flag(false)
}

func (s *State) readEvents(r *wire.Reader) {
	s.Events = s.Events[:0]
	for r.Flag() {
		var event Event
		if r.Flag() {
			index := r.Below(len(s.Schema.Events), "an event's kind")
			if !r.OK() {
				return
			}
			event = Event{Kind: s.Schema.Events[index], Value: readValue(r, nil), Addressed: r.Flag(), Personal: r.Flag()}
			for r.Flag() {
				event.Involved = append(event.Involved, readName(r))
			}
		}
		s.Events = append(s.Events, event)
	}
}
