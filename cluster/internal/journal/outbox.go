package journal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// convertOutbox gives this node's types to what has yet to be delivered, and leaves out the rest.
func (im *Image) convertOutbox() error {
	im.dropDelivered()
	if im.converter == nil {
		return nil
	}
	im.convertEvents()
	return im.convertMail()
}

func (im *Image) convertMail() error {
	var mail [][]byte
	for _, data := range im.Mail {
		l, err := letter.Parse(data)
		if err == nil && l.Kind == letter.Tell {
			err = letter.Try(&l, nil, func(told letter.TellBody) error {
				told, handled, err := im.converter.Tell(told)
				l.Body = codec.Marshal(nil, &told, nil)
				if !handled { // later letters wait for it
					l.Kind, l.Body = letter.Blank, nil
				}
				return err
			})
		}
		if err != nil {
			return err
		}
		mail = append(mail, l.Bytes())
	}
	im.Mail = mail
	return nil
}

// convertEvents gives up on those that no client of this schema could be sent.
func (im *Image) convertEvents() {
	var events []Event
	for _, event := range im.Events {
		value, err := im.converter.Event(event.Value)
		if err != nil {
			im.Undeliverable = cmp.Or(im.Undeliverable, fmt.Errorf("events that were still owed to clients are dropped: %w", err))
			continue
		}
		event.Value = value
		events = append(events, event)
	}
	im.Events = events
}

// dropDelivered leaves in the Outbox only what has yet to take effect.
func (im *Image) dropDelivered() {
	acked := map[[2]uint64]uint64{}
	for _, ack := range im.Delivered.Mail {
		route := [2]uint64{ack.Sender, ack.Entity}
		acked[route] = max(acked[route], ack.Serial)
	}
	im.Mail = slices.DeleteFunc(im.Mail, func(data []byte) bool {
		l, err := letter.Parse(data)
		return err == nil && l.Serial <= acked[[2]uint64{l.Sender, l.Entity}]
	})
	heard := map[uint64][]ecs.PlayerID{}
	for _, h := range im.Delivered.Events {
		heard[h.Stamp] = append(heard[h.Stamp], h.Players...)
	}
	for i := range im.Events {
		im.Events[i].Forgive(heard[im.Events[i].Stamp])
	}
	im.Events, im.Delivered = slices.DeleteFunc(im.Events, func(event Event) bool { return len(event.Players) == 0 }), Delivered{}
}

// For returns the event as it concerns some of its players.
func (e *Event) For(players []ecs.PlayerID) Event {
	narrowed := Event{Stamp: e.Stamp, Tick: e.Tick, Players: players, Value: e.Value, Witnesses: map[uint64]Witnesses{}}
	for entity, all := range e.Witnesses {
		some := Witnesses{All: all.All}
		if !all.All {
			some.Players = slices.DeleteFunc(slices.Clone(players), func(id ecs.PlayerID) bool { return !all.Have(id) })
		}
		narrowed.Witnesses[entity] = some
	}
	return narrowed
}

// Have reports a player who is one of them.
func (w Witnesses) Have(id ecs.PlayerID) bool {
	_, found := slices.BinarySearch(w.Players, id)
	return found || w.All
}

// Forgive takes some players out of an event's. It leaves both lists as they are, since the log may be reading them.
func (e *Event) Forgive(heard []ecs.PlayerID) {
	heard = slices.Sorted(slices.Values(heard))
	e.Players = slices.DeleteFunc(slices.Clone(e.Players), func(id ecs.PlayerID) bool {
		_, found := slices.BinarySearch(heard, id)
		return found
	})
}
