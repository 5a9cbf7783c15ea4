package host

import (
	"errors"
	"io"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// tokens finds whose session a token resumes.
type tokens struct {
	*shared
	byToken map[session.Token]*peer
}

func (ts *tokens) fresh() (token session.Token, why *transport.Closed) {
	_, err := io.ReadFull(ts.Random, token[:])
	if err == nil && (token == session.Token{} || ts.byToken[token] != nil) {
		err = errors.New("the source of randomness repeats itself")
	}
	if err != nil {
		return token, session.Refusal(transport.Overloaded, "making a token: %v", err)
	}
	return token, nil
}

func (ts *tokens) add(token session.Token, p *peer) {
	ts.byToken[token] = p
	ts.listing.AddToken(token)
}

func (ts *tokens) remove(token session.Token) {
	if ts.byToken[token] != nil {
		delete(ts.byToken, token)
		ts.listing.RemoveToken(token)
	}
}

// removeAll ends all of a player's but kept.
func (ts *tokens) removeAll(p *peer, kept session.Token) {
	for _, token := range [...]session.Token{p.welcome.Token, p.formerToken} {
		if token != kept {
			ts.remove(token)
		}
	}
	p.formerToken = session.Token{}
}

// removeFormer ends the token that the client had before it acked its newest.
func (ts *tokens) removeFormer(p *peer) {
	ts.revoke(p, p.formerToken)
	ts.remove(p.formerToken)
	p.formerToken = session.Token{}
}

// revoke tells the registry of a token that is no longer good, unless the player has moved on with it.
func (ts *tokens) revoke(p *peer, token session.Token) {
	if ts.Registry != nil && !p.left && token != (session.Token{}) {
		ts.Registry.Revoke(p.id, token)
	}
}
