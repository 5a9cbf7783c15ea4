package host

import (
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// schemas decides whether a client can follow this server's.
type schemas struct {
	*shared
	own session.Schema
	// described and digest are made when a client first needs them.
	described []byte
	digest    uint64
}

// agrees reports whether a candidate will read and write as this server does.
func (s *schemas) agrees(c *lobby.Candidate) bool {
	if c.Hello.Adapted == 0 {
		return s.own.Compare(c.Schema()) == nil
	}
	s.describe()
	return s.AdmitOlderClients && c.Hello.Adapted == s.digest
}

// disagree is for a candidate who would be admitted, since both of its answers name the game's types. The candidate is
// refused, or is sent the description by which it may adapt.
func (s *schemas) disagree(c *lobby.Candidate) *transport.Closed {
	mismatch := s.own.Compare(c.Schema())
	if mismatch != nil && !s.AdmitOlderClients {
		return session.Refusal(transport.SchemaMismatch, "%v", mismatch)
	}
	s.describe() // with no mismatch, the client has adapted to another server, and must stop
	if !c.Describe(s.described) {
		return session.Refusal(transport.SchemaMismatch, "the client has not adapted to the server's schema")
	}
	return nil
}

func (s *schemas) describe() {
	if s.described == nil {
		described := compat.Describe(s.Snap.Schema)
		s.described, s.digest = append([]byte{session.Described}, described...), compat.Digest(described)
	}
}
