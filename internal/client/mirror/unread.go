package mirror

import (
	"errors"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
)

// This file keeps the values on which a game's own read function panicked. The server will not send them again.

type unreadValue struct {
	id     LocalID
	column *column
}

// patch applies a patch after any that wait. A whole value makes those needless.
func (m *Mirror) patch(id LocalID, c *column, next frame.Chunk) error {
	held := c.values.Get(id)
	if next.Base == 0 {
		held.waiting = held.waiting[:0]
	}
	if last := len(held.waiting) - 1; last < 0 || held.waiting[last].Version < next.Version {
		held.waiting = append(held.waiting, next)
	}
	return m.applyWaiting(id, c, held)
}

func (m *Mirror) applyWaiting(id LocalID, c *column, held *heldValue) error {
	for i, next := range held.waiting {
		if err := held.apply(c.Codec, next); err != nil {
			held.waiting = held.waiting[i:]
			if len(held.waiting) > frame.MaxVersions {
				return err
			}
			return m.retryIfPanicked(id, c, err)
		}
	}
	clear(held.waiting)
	held.waiting = held.waiting[:0]
	return nil
}

// retryIfPanicked returns any other error.
func (m *Mirror) retryIfPanicked(id LocalID, c *column, err error) error {
	if !errors.Is(err, codec.ErrPanicked) {
		return err
	}
	if value := (unreadValue{id, c}); !slices.Contains(m.unread, value) {
		m.unread = append(m.unread, value)
	}
	return nil
}

// RetryUnread comes between Parse and Show.
func (m *Mirror) RetryUnread() (err error) {
	unread := m.unread
	m.unread = nil
	for _, value := range unread {
		if held := value.column.values.Get(value.id); held != nil {
			err = errors.Join(err, m.applyWaiting(value.id, value.column, held))
			m.note(value.id, value.column, false)
		}
	}
	return err
}
