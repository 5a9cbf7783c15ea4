package node

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/compat"
)

// A translator gives this build's form to what the nodes of another send. It passes on nothing that would lose a part
// of itself on its way into the world: the sender keeps that, and sends it again until a newer worker has its region.
type translator struct {
	records   *replica.Foreign
	messages  *compat.Translation
	loseInput func(ecs.PlayerID)
}

func newTranslator(n *Node, theirs build) (*translator, error) {
	records, recordsErr := n.World.Format.NewForeign(theirs.Catalog, theirs.Mirrored)
	messages, messagesErr := compat.NewTranslation(n.Engine.Snap.Schema, theirs.Sent)
	if err := errors.Join(recordsErr, messagesErr); err != nil {
		return nil, fmt.Errorf("build %d of the cluster: %w", theirs.Number, err)
	}
	return &translator{records, messages, n.role.LoseInput}, nil
}

// translate rewrites a letter's body, and reports whether the letter is to be read.
func (t *translator) translate(from *Peer, l *letter.Letter) (wanted bool, err error) {
	switch l.Kind {
	case letter.Parcel: // it is in its region's checkpoint
		return false, nil
	case letter.Command:
		return rewrite(l, t.command)
	case letter.Input:
		return rewrite(l, func(input *letter.InputBody) (bool, error) { return t.input(l.Player, input) })
	case letter.Tell:
		return rewrite(l, t.tell)
	case letter.Event:
		return rewrite(l, t.event)
	case letter.OwedEvent:
		return rewrite(l, func(event *journal.Event) (bool, error) { return t.owedEvent(from, event), nil })
	default:
		return true, nil
	}
}

func rewrite[Body any](l *letter.Letter, edit func(*Body) (wanted bool, err error)) (wanted bool, err error) {
	body, err := codec.Unmarshal[Body](l.Body, replica.SameIDs)
	if err == nil {
		wanted, err = edit(&body)
		l.Body = codec.Marshal(nil, &body, replica.SameIDs)
	}
	return wanted, err
}

func (t *translator) command(command *letter.Value) (bool, error) {
	_, whole, err := command.Translate(&t.messages.Commands)
	return whole, err
}

// input tells the client of one that it passes over, since nobody sends an input again.
func (t *translator) input(player ecs.PlayerID, input *letter.InputBody) (bool, error) {
	_, whole, err := input.Translate(&t.messages.Inputs)
	if !whole {
		t.loseInput(player)
	}
	return whole, err
}

func (t *translator) tell(told *letter.TellBody) (bool, error) {
	converted, kept, err := t.records.Tell(*told)
	if errors.Is(err, stored.ErrDropped) {
		return false, nil
	}
	*told = converted
	return kept, err
}

// event skips what a gateway's build lacks, as its clients would: none of them is newer than it.
func (t *translator) event(event *letter.EventBody) (bool, error) {
	if event.DropsKey {
		return true, nil
	}
	known, _, err := event.Translate(&t.messages.Events)
	return known, err
}

// owedEvent acks one that it skips.
func (t *translator) owedEvent(keeper *Peer, event *journal.Event) bool {
	value, err := t.records.Event(event.Value)
	if err != nil {
		keeper.Tell(letter.New(letter.Heard, 0, []journal.Heard{{Stamp: event.Stamp, Players: event.Players}}, nil))
	}
	event.Value = value
	return err == nil
}
