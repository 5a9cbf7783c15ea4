package host

import (
	"sync"

	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// schemas decides whether a client can follow this server's. Any goroutine may use it.
type schemas struct {
	own        session.Schema
	admitOlder bool
	// describe does its work when a client first needs it.
	describe func() (farewell []byte, digest uint64)
}

func newSchemas(own *schema.Schema, admitOlder bool) *schemas {
	return &schemas{session.NewSchema(own.Handshake()), admitOlder, sync.OnceValues(func() ([]byte, uint64) {
		described := compat.Describe(own)
		return append([]byte{session.Described}, described...), compat.Digest(described)
	})}
}

// agrees reports whether a candidate will read and write as this server does.
func (s *schemas) agrees(c *lobby.Candidate) bool {
	if c.Hello.Adapted == 0 {
		return s.own.Compare(c.Schema()) == nil
	}
	_, digest := s.describe()
	return s.admitOlder && c.Hello.Adapted == digest
}

// disagree is for a candidate who would be admitted, since both of its answers name the game's types. The candidate is
// refused, or is sent the description by which it may adapt.
func (s *schemas) disagree(c *lobby.Candidate) *transport.Closed {
	mismatch := s.own.Compare(c.Schema())
	if mismatch != nil && !s.admitOlder {
		return session.Refusal(transport.SchemaMismatch, "%v", mismatch)
	}
	sent := c.Describe(s.describe()) // with no mismatch, the client has adapted to another server, and must stop
	if !sent {
		return session.Refusal(transport.SchemaMismatch, "the client has not adapted to the server's schema")
	}
	return nil
}
