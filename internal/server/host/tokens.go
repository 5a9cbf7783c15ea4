package host

import (
	"errors"
	"io"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

func (h *Host) newToken() (token session.Token, why *transport.Closed) {
	_, err := io.ReadFull(h.Random, token[:])
	if err == nil && (token == session.Token{} || h.tokens[token] != nil) {
		err = errors.New("the source of randomness repeats itself")
	}
	if err != nil {
		return token, session.Refusal(transport.Overloaded, "making a token: %v", err)
	}
	return token, nil
}

func (h *Host) addToken(token session.Token, p *peer) {
	h.tokens[token] = p
	h.listing.AddToken(token)
}

func (h *Host) removeToken(token session.Token) {
	if h.tokens[token] != nil {
		delete(h.tokens, token)
		h.listing.RemoveToken(token)
	}
}

// revokeTokens ends all of a player's but kept.
func (h *Host) revokeTokens(p *peer, kept session.Token) {
	for _, token := range [...]session.Token{p.welcome.Token, p.formerToken} {
		if token != kept {
			h.removeToken(token)
		}
	}
	p.formerToken = session.Token{}
}

func (h *Host) revokeFormerToken(p *peer) {
	h.removeToken(p.formerToken)
	p.formerToken = session.Token{}
}
