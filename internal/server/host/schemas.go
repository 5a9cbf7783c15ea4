package host

import (
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// schemas decides whether a client can follow this server's.
type schemas struct {
	own session.Schema
	// described and digest are made when a client first needs them.
	described []byte
	digest    uint64
}

// agrees reports whether a candidate will read and write as this server does.
func (h *Host) agrees(c *lobby.Candidate) bool {
	if c.Hello.Adapted == 0 {
		return h.schemas.own.Compare(c.Schema()) == nil
	}
	h.describe()
	return h.AdmitOlderClients && c.Hello.Adapted == h.schemas.digest
}

// disagree is for a candidate who would be admitted, since both of its answers name the game's types. The candidate is
// refused, or is sent the description by which it may adapt.
func (h *Host) disagree(c *lobby.Candidate) *transport.Closed {
	mismatch := h.schemas.own.Compare(c.Schema())
	if mismatch != nil && !h.AdmitOlderClients {
		return session.Refusal(transport.SchemaMismatch, "%v", mismatch)
	}
	h.describe() // with no mismatch, the client has adapted to another server, and must stop
	if !c.Describe(h.schemas.described) {
		return session.Refusal(transport.SchemaMismatch, "the client has not adapted to the server's schema")
	}
	return nil
}

func (h *Host) describe() {
	if h.schemas.described == nil {
		described := compat.Describe(h.Snap.Schema)
		h.schemas.described, h.schemas.digest = append([]byte{session.Described}, described...), compat.Digest(described)
	}
}
