package page

import (
	"sync"
	"time"

	"github.com/sightline/sightline"
)

const (
	maxSeatBytes = 64
	// seatTime is longer than the server keeps the session of a client that has gone.
	seatTime = time.Minute
)

// seats has the newest session token of each tab, under a name that the tab made up and keeps through a reload.
// The tab cannot keep the token itself: it changes with each connection, and a quick second reload would miss that.
type seats struct{ tokens sync.Map }

// resume returns the option that takes over the seat's session, if it has had one.
func (s *seats) resume(seat string) []sightline.ClientOption {
	if token, found := s.tokens.Load(seat); found {
		return []sightline.ClientOption{sightline.Resume(token.(sightline.Token))}
	}
	return nil
}

// keep notes the token of each of a client's connections. Call release when the client has ended.
func (s *seats) keep(seat string, client *sightline.Client) (release func()) {
	var token sightline.Token
	client.OnConnect(func() {
		token = client.Token()
		s.tokens.Store(seat, token)
	})
	return func() { time.AfterFunc(seatTime, func() { s.tokens.CompareAndDelete(seat, token) }) }
}
