package gateway

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/transport"
)

// joins holds new players back. A game may hide things from one in OnJoin, or in a system that goes through the players.
// So the client is sent nothing until OnJoin has run, and every worker has then ticked with the player in the game.
type joins struct {
	// InStep is set where every worker ticks with a player whom the game has added before the gateway next does.
	InStep bool

	game      *host.Callbacks
	host      *host.Host
	network   *node.Network
	mailer    *node.Mailer
	directory *node.Directory
	sessions  *node.Sessions
	stored    *node.SessionStore
	clock     *node.Clock
	waiting   map[ecs.PlayerID]*join
	resumes   []resume
	engine    *engine.Engine
	forwarder *forwarder
}

// A resume waits until the gateway has passed every tick that another can have sent its client. A command names entities by the
// ids of a tick, so one from before the resume could otherwise be taken to name those of this gateway.
type resume struct {
	after uint64
	seat  func()
}

type join struct {
	answer  func(host.Seat)
	beganAt uint64
	// awaited are the workers that have yet to answer the roll call. It is nil until OnJoin has run.
	awaited map[uint64]bool
	// failed is set when a worker dies, and perhaps some hides with it.
	failed bool
	// login waits until the unsettled workers have run OnLeave for the sessions that have ended. It is nil once it is sent.
	login     *letter.Letter
	unsettled map[uint64]bool
	// In a persistent world the login then goes where the identity's pawn is, so it waits for the gateway to learn that.
	askedAgain, mirrored bool
}

// admit answers the host for a player whose session is stored: at once if there is nothing to wait for.
func (js *joins) admit(id ecs.PlayerID, claim host.Claim, resumed bool, answer func(host.Seat)) {
	switch {
	case !resumed && (!js.InStep || claim.Player == 0 || js.hasCallbacks()):
		j := &join{answer: answer, beganAt: js.clock.Tick}
		js.waiting[id] = j
		js.identify(id, claim.Login.Identity)
		login := letter.New(letter.Join, id, letter.JoinBody{Identity: js.sessions.Identity(id), Data: claim.Login.Data}, nil)
		if js.sessions.Identity(id) != "" && len(js.game.Left) > 0 {
			j.login = &login
			js.askToSettle(id, j)
		} else {
			js.mailer.Send(nil, login)
		}
	case js.waiting[id] != nil:
		js.waiting[id].answer = answer // the game has connected the player again meanwhile
	case resumed && js.clock.Tick < js.clock.Due:
		js.resumes = append(js.resumes, resume{js.clock.Due, func() { answer(host.Seat{Player: id, Resumed: true}) }})
	default:
		answer(host.Seat{Player: id, Resumed: resumed})
	}
}

// askAll returns the workers whose answers are awaited.
func (js *joins) askAll(question letter.Letter) map[uint64]bool {
	js.network.TellWorkers(question)
	asked := map[uint64]bool{}
	for _, p := range js.network.Peers {
		asked[p.Node] = true
	}
	return asked
}

func (js *joins) askToSettle(id ecs.PlayerID, j *join) {
	j.unsettled = js.askAll(letter.Letter{Kind: letter.Settle, Player: id})
}

// sendLogin is for a join whose workers have all settled. In a persistent world, each has then given the player what it
// had of the identity's, but a pawn that was between two workers has only just arrived. So it asks again.
func (js *joins) sendLogin(id ecs.PlayerID, j *join) {
	switch persistent := len(js.engine.Identified) > 0; {
	case persistent && !j.askedAgain:
		j.askedAgain = true
		js.askToSettle(id, j)
	case persistent && !j.mirrored:
		j.mirrored = true // the coming tick commits the state that came with the answers
	default:
		js.mailer.Send(js.forwarder.anchor(id), *j.login)
		j.login = nil
	}
}

func (js *joins) identify(id ecs.PlayerID, identity string) {
	if identity != "" {
		js.directory.Identify(id, identity)
		js.stored.Amend(id, func(s *node.Session) bool {
			s.Identity = identity
			return true
		})
	}
}

// callRoll names the identity, since a worker may not have the session yet, and what is hidden from it must be so first.
func (js *joins) callRoll(id ecs.PlayerID, j *join) {
	j.awaited = js.askAll(letter.Letter{Kind: letter.RollCall, Player: id, Body: []byte(js.sessions.Identity(id))})
}

// callRollsAgain follows a change of workers.
func (js *joins) callRollsAgain() {
	for id, j := range ordered.Map(js.waiting) {
		if j.awaited != nil {
			js.callRoll(id, j)
		} else if j.login != nil {
			js.askToSettle(id, j)
		}
	}
}

func (js *joins) hasCallbacks() bool { return len(js.game.Joined)+len(js.game.Introduced) > 0 }

func (js *joins) failAll() {
	for _, j := range js.waiting {
		j.failed = true
	}
}

func (js *joins) takeReply(p *node.Peer, l *letter.Letter) {
	switch j := js.waiting[l.Player]; {
	case j == nil:
	case l.Kind == letter.Settled:
		delete(j.unsettled, p.Node)
	case l.Kind == letter.Joined:
		js.callRoll(l.Player, j)
	default:
		delete(j.awaited, p.Node)
	}
}

// finish answers the host for the joins that are done, or never will be.
func (js *joins) finish() {
	for len(js.resumes) > 0 && js.resumes[0].after <= js.clock.Tick {
		seat := js.resumes[0].seat
		js.resumes = slices.Delete(js.resumes, 0, 1)
		seat()
	}
	for id, j := range ordered.Map(js.waiting) {
		if j.login != nil && len(j.unsettled) == 0 && js.network.AllHeld() {
			js.sendLogin(id, j)
		}
		switch {
		case js.directory.Players[id] == nil:
			j.answer(host.Seat{})
		case j.awaited != nil && len(j.awaited) == 0 && !j.failed && js.network.AllHeld():
			if js.directory.Players[id].Joining {
				js.stored.Amend(id, func(s *node.Session) bool {
					s.Joining = false
					return true
				})
			}
			j.answer(host.Seat{Player: id})
		case j.failed || js.clock.Tick > j.beganAt+max(js.clock.Timeout, js.host.HandshakeTime):
			j.answer(host.Seat{Unavailable: true})
			if js.hasCallbacks() { // a resume would skip OnJoin
				js.sessions.RemovePlayer(id, transport.Closed{Code: transport.Overloaded, Reason: "a worker was lost during the join"})
			}
		default:
			continue
		}
		delete(js.waiting, id)
	}
}
