package rooms

import (
	"slices"
	"sync"

	"github.com/sightline/sightline/internal/session"
)

// directory says in which room each token and each identity is. All rooms write it.
type directory struct {
	mu      sync.Mutex
	byToken map[session.Token]*Room
	// byIdentity has a room once for each player, each login on its way there, and each move.
	byIdentity map[string][]*Room
	// leaving has the tokens and identities of players whom one room is letting go, and the next does not yet expect.
	leavingTokens     map[session.Token]int
	leavingIdentities map[string]int
}

func newDirectory() *directory {
	return &directory{
		byToken: map[session.Token]*Room{}, byIdentity: map[string][]*Room{},
		leavingTokens: map[session.Token]int{}, leavingIdentities: map[string]int{},
	}
}

func (d *directory) find(identity string) *Room {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.newest(identity)
}

func (d *directory) newest(identity string) *Room {
	if rooms := d.byIdentity[identity]; len(rooms) > 0 {
		return rooms[len(rooms)-1]
	}
	return nil
}

// resume returns a token's room, or nil. With wait, the player is between two.
func (d *directory) resume(token session.Token) (room *Room, wait bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.byToken[token], d.leavingTokens[token] > 0
}

// reserve returns the room that has an identity, or else wanted, and lists the identity there until it is removed.
// So two logins at once meet in one room. With wait, the player is between two rooms, and nothing is listed.
func (d *directory) reserve(identity string, wanted *Room) (room *Room, wait bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.leavingIdentities[identity] > 0 {
		return nil, true
	}
	room = d.newest(identity)
	if room == nil {
		room = wanted
	}
	if room != nil {
		d.byIdentity[identity] = append(d.byIdentity[identity], room)
	}
	return room, false
}

// listing is one room's part of the directory.
type listing struct {
	*directory
	room *Room
}

func (l listing) AddToken(token session.Token) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byToken[token] = l.room
}

func (l listing) RemoveToken(token session.Token) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byToken[token] == l.room {
		delete(l.byToken, token)
	}
}

func (l listing) AddIdentity(identity string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if identity != "" {
		l.byIdentity[identity] = append(l.byIdentity[identity], l.room)
	}
}

func (l listing) RemoveIdentity(identity string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rooms := l.byIdentity[identity]
	switch at := slices.Index(rooms, l.room); {
	case at < 0:
	case len(rooms) == 1:
		delete(l.byIdentity, identity)
	default:
		l.byIdentity[identity] = slices.Delete(rooms, at, at+1)
	}
}

// A move lists a player in the room that they go to. Their logins and resumes wait until that room expects them.
type move struct {
	to       listing
	identity string
	tokens   []session.Token
}

func (d *directory) beginMove(identity string, tokens []session.Token, to *Room) move {
	m := move{listing{d, to}, identity, tokens}
	m.countLeaving(1)
	m.to.AddIdentity(identity)
	for _, token := range tokens {
		m.to.AddToken(token)
	}
	return m
}

// posted ends the wait.
func (m move) posted() { m.countLeaving(-1) }

// arrived leaves the listing to the room, which has the player now.
func (m move) arrived() { m.to.RemoveIdentity(m.identity) }

// failed is for a room that will not have the player.
func (m move) failed() {
	m.arrived()
	for _, token := range m.tokens {
		m.to.RemoveToken(token)
	}
}

func (m move) countLeaving(change int) {
	d := m.to.directory
	d.mu.Lock()
	defer d.mu.Unlock()
	count(d.leavingIdentities, m.identity, change)
	for _, token := range m.tokens {
		count(d.leavingTokens, token, change)
	}
}

func count[K comparable](counts map[K]int, key K, change int) {
	counts[key] += change
	if counts[key] == 0 {
		delete(counts, key)
	}
}
