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
	if im.converter == nil {
		return nil
	}
	im.convertEvents()
	return im.convertMail()
}

func (im *Image) convertMail() error {
	acked := map[[2]uint64]uint64{}
	for _, ack := range im.Delivered.Mail {
		route := [2]uint64{ack.Sender, ack.Entity}
		acked[route] = max(acked[route], ack.Serial)
	}
	var mail [][]byte
	for _, data := range im.Mail {
		l, err := letter.Parse(data)
		kept := l.Serial > acked[[2]uint64{l.Sender, l.Entity}]
		if err == nil && kept && l.Kind == letter.Tell {
			err = letter.Try(&l, nil, func(told letter.TellBody) (err error) {
				told, kept, err = im.converter.Tell(told)
				l.Body = codec.Marshal(nil, &told, nil)
				return err
			})
		}
		if err != nil {
			return err
		}
		if kept {
			mail = append(mail, l.Bytes())
		}
	}
	im.Mail = mail
	return nil
}

// convertEvents gives up on those that no client of this schema could be sent.
func (im *Image) convertEvents() {
	type receipt struct {
		stamp  uint64
		player ecs.PlayerID
	}
	heard := map[receipt]bool{}
	for _, h := range im.Delivered.Events {
		for _, player := range h.Players {
			heard[receipt{h.Stamp, player}] = true
		}
	}
	var events []Event
	for _, event := range im.Events {
		if !slices.ContainsFunc(event.Players, func(player ecs.PlayerID) bool { return !heard[receipt{event.Stamp, player}] }) {
			continue
		}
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
