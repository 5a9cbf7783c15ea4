package scenario

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/capture"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// Pair returns the two ends of a new connection.
type Pair func() (serverEnd, clientEnd transport.Conn)

// Run plays the case, and then again without each player's secrets. It returns the first failure.
func (c *Case) Run(pair Pair) error { return c.RunOn(OneServer, pair) }

// RunOn is Run on servers that the caller makes.
func (c *Case) RunOn(build Builder, pair Pair) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.error
		default:
			panic(caught)
		}
	}()
	whole := c.play(build, pair, "")
	var done []string
	for _, l := range c.lines {
		if l.secretFrom == "" || slices.Contains(done, l.secretFrom) {
			continue
		}
		done, whole.line = append(done, l.secretFrom), l
		with, without := whole.clients[l.secretFrom], c.play(build, pair, l.secretFrom).clients[l.secretFrom]
		if len(with) == 0 || len(with) != len(without) {
			whole.Fatalf("player %q must join, and as often without the secrets as with them", l.secretFrom)
		}
		for i := range with {
			sightlinetest.RequireSameBytes(whole, with[i], without[i])
		}
	}
	return nil
}

// A run is one playing of a case. It is its game's sightlinetest.T, so that every failure names its line.
type run struct {
	*Case
	line line
	pair Pair
	// without is the player whose secrets are left out.
	without string
	game    *sightlinetest.Game
	stage   *Stage
	// worker takes the line in hand, and is the game's Server.
	worker int
	faults []error

	players  map[string]*player
	clients  map[string][]*sightlinetest.Client // all that have had each letter
	letters  map[sightline.PlayerID]string
	entities map[string]*named
	reveals  map[string]sightline.Reveal
	walls    map[string][]spatial.WallID
	allowed  map[permit]bool
}

type permit struct {
	name   string
	player sightline.PlayerID
}

type failure struct{ error }

func (r *run) Helper() {}

func (r *run) Fatalf(format string, args ...any) {
	panic(failure{fmt.Errorf("%s:%d: %s: %s", r.File, r.line.number, strings.Join(r.line.words, " "), fmt.Sprintf(format, args...))})
}

func (r *run) checked() bool { return r.without == "" }

func (c *Case) play(build Builder, pair Pair, without string) *run {
	r := &run{
		Case: c, pair: pair, without: without, players: map[string]*player{}, clients: map[string][]*sightlinetest.Client{},
		letters: map[sightline.PlayerID]string{}, entities: map[string]*named{},
		reveals: map[string]sightline.Reveal{}, walls: map[string][]spatial.WallID{}, allowed: map[permit]bool{},
	}
	r.game = sightlinetest.New(r, Schema())
	var err error
	r.stage, err = build(Schema(), r.setUp, []sightline.ServerOption{
		sightline.DefaultScope(sightline.ScopeEveryone), sightline.Timeout(0), sightline.TokenSource(rand.NewChaCha8([32]byte{})),
		sightline.OnFault(func(fault error) { r.faults = append(r.faults, fault) }),
	})
	r.checkResult(true, err)
	defer r.stage.Close()
	r.game.TickAll = r.stage.Tick
	for _, r.line = range c.lines {
		if r.checked() || r.line.secretFrom != without && r.line.words[0] != "?" {
			r.step()
		}
	}
	return r
}

func (r *run) setUp(server *sightline.Server) error {
	listed := func(e sightline.Entity, p sightline.PlayerID, _ sightline.Entity) bool {
		return r.allowed[permit{nameOf(server, e), p}]
	}
	return errors.Join(
		sightline.SetRule[Loot](server, listed, audience.Reach(4), audience.Refresh(15)),
		sightline.SetRule[Note](server, listed, audience.Refresh(0)))
}

func (r *run) step() {
	verb, args := r.line.words[0], r.line.words[1:]
	command, known := commands[verb]
	if !known {
		r.Fatalf("unknown word %q", verb)
	}
	if len(args) < command.least || len(args) > command.most {
		r.Fatalf("want \"%s %s\"", verb, command.usage)
	}
	r.chooseWorker(verb, args)
	result, err := command.do(r, args)
	faults := append(r.faults, r.game.TakeFaults()...)
	r.faults = nil
	for _, fault := range faults {
		if !errors.Is(fault, snapshot.ErrPositionNotFinite) && !errors.Is(fault, capture.ErrNoSight) {
			err = errors.Join(err, fault)
		}
	}
	if r.checked() {
		r.checkResult(result, err)
	}
}

func (r *run) checkResult(result bool, err error) {
	got, want := strconv.FormatBool(result), r.line.result
	if want != "" {
		r.choice(want, "true", "false", "error")
	}
	switch {
	case err != nil && want != "error":
		r.Fatalf("want no error, got %q", err)
	case err == nil && want != "" && want != got:
		r.Fatalf("want %s, got %s", want, got)
	}
}
