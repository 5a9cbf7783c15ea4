package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/moment"
)

const (
	// restPerWork keeps the inspector to a fiftieth of the game's time, however many pages are open.
	restPerWork = 49
	// maxRest keeps one moment that the system happened to interrupt from freezing the page.
	maxRest = time.Second
	// pagePeriod is how long a page waits between two pictures.
	pagePeriod = 66 * time.Millisecond
	// filmTime is how long one request has shots taken. An open page asks again at once.
	filmTime = time.Second
)

// A world is a server or its cluster, and the moments that have been taken of it.
type world struct {
	server     *sightline.Server
	cluster    engine.Cluster // nil for a single server
	camera     *moment.Camera
	playerName func(sightline.PlayerID) string
	// run tells it from any world that has had its address or its room's name.
	run     uint64
	shelf   moment.Shelf[*shot]
	newest  atomic.Uint64             // the number of the last shot
	shownAt atomic.Pointer[time.Time] // when a page last asked for a new picture
	slow    atomic.Bool               // the last shot and its rest took longer than a page waits between two

	// turn lets one request at a time take a shot, and guards what follows.
	turn chan struct{}
	// begun is set from an order until its tick, so a server that has stopped collects no queue of them.
	begun chan *shot
	// shots counts those that were given up too, of which some nodes may have a part.
	shots uint64
	// nodeNumbers are short, and stay with a node.
	nodeNumbers map[engine.Member]int
}

// A shot is a moment of each server, or a tick of a replay.
type shot struct {
	number, tick uint64
	at           time.Time
	names        map[sightline.PlayerID]string
	parts        []part
	// home is the node that the inspector is mounted on.
	home engine.Node
}

// A part is one server's.
type part struct {
	engine.Member
	name string
	// source is nil if it has failed.
	source  moment.Source
	failure error
	work    time.Duration
	size    int
}

func newRun() uint64 { return 1 + rand.Uint64N(1<<52) } // JavaScript's numbers hold it

func newWorld(server *sightline.Server, playerName func(sightline.PlayerID) string) *world {
	if playerName == nil {
		playerName = server.Identity
	}
	w := &world{
		server: server, cluster: engine.ViewOf(server).Cluster(), camera: moment.NewCamera(server), playerName: playerName,
		run: newRun(), turn: make(chan struct{}, 1), nodeNumbers: map[engine.Member]int{},
	}
	w.shownAt.Store(new(time.Time))
	return w
}

var errNoTick = errors.New("the server is not ticking")

// shoot takes a new shot. It fails if the server does not tick soon.
func (w *world) shoot(ctx context.Context, purpose moment.Purpose) (*shot, error) {
	select {
	case w.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, errNoTick
	}
	var rest time.Duration
	started := time.Now()
	defer func() { time.AfterFunc(min(rest, maxRest), func() { <-w.turn }) }()

	s, err := w.awaitTick(ctx, purpose)
	if err == nil && time.Since(s.at) > moment.Patience { // it was ordered for a page that has gone
		s, err = w.awaitTick(ctx, purpose)
	}
	if err != nil {
		w.slow.Store(true)
		return nil, err
	}
	w.shots++
	s.number = w.shots
	if w.cluster != nil {
		if err := w.shootNodes(ctx, s, purpose); err != nil {
			return nil, err
		}
	}
	for _, p := range s.parts {
		rest = max(rest, p.work*restPerWork)
	}
	w.shelf.Put(moment.Key{Run: w.run, Number: s.number}, s, s.parts[0].size)
	w.newest.Store(s.number)
	w.slow.Store(rest > pagePeriod || w.cluster != nil && time.Since(started) > pagePeriod)
	return s, nil
}

// film takes a shot in each tick that the rests allow, so that a page can step back to those that it did not show.
// Where shots are scarce, it leaves them to a page that is showing them.
func (w *world) film(ctx context.Context) {
	timer, cancel := context.WithTimeout(ctx, filmTime)
	defer cancel()
	for timer.Err() == nil {
		if w.slow.Load() && time.Since(*w.shownAt.Load()) < 2*maxRest {
			<-timer.Done()
		} else if _, err := w.shoot(ctx, moment.ToKeep); err != nil {
			<-timer.Done()
		}
	}
}

func (w *world) awaitTick(ctx context.Context, purpose moment.Purpose) (*shot, error) {
	if w.begun == nil {
		begun := make(chan *shot, 1)
		w.begun = begun
		w.server.Do(func() { w.begin(begun, purpose) })
	}
	select {
	case s := <-w.begun:
		w.begun = nil
		return s, nil
	case <-ctx.Done():
	case <-time.After(moment.Patience + time.Second/time.Duration(w.server.TickRate())):
	}
	return nil, errNoTick
}

// begin runs on the goroutine that ticks.
func (w *world) begin(begun chan<- *shot, purpose moment.Purpose) {
	s := &shot{at: time.Now(), names: map[sightline.PlayerID]string{}}
	if w.cluster != nil {
		s.home = w.cluster.Node()
		s.tick = w.server.Now() + s.home.Lead
		defer func() { begun <- s }()
	} else {
		w.camera.Order(0, purpose, func(m *moment.Moment) {
			s.at, s.tick, s.parts = time.Now(), m.Tick(), []part{{name: "server", source: m, work: m.Work, size: m.Size()}}
			begun <- s
		})
	}
	for _, id := range w.server.Players() { // last, so that a panic in the game's code cannot leave the order unanswered
		s.names[id] = moment.Clip(w.playerName(id), moment.MaxName)
	}
}

// shootNodes has every node take the same tick, which is a little way ahead.
func (w *world) shootNodes(ctx context.Context, s *shot, purpose moment.Purpose) error {
	slices.SortFunc(s.home.Members, func(a, b engine.Member) int { return cmp.Compare(a.ID, b.ID) })
	s.parts = make([]part, len(s.home.Members))
	var taking sync.WaitGroup
	for i, member := range s.home.Members {
		p := &s.parts[i]
		p.Member, p.name = member, w.nameNode(member)
		taking.Go(func() {
			remote := moment.Remote{Cluster: w.cluster, Node: member.ID, Key: moment.Key{Run: w.run, Number: s.number}}
			p.work, p.failure = remote.Take(ctx, s.tick, purpose)
			if p.failure == nil {
				p.source = remote
			}
		})
	}
	taking.Wait()
	if !slices.ContainsFunc(s.parts, func(p part) bool { return p.ID == s.home.ID && p.failure == nil }) {
		return errNoTick
	}
	return nil
}

func (w *world) nameNode(node engine.Member) string {
	if w.nodeNumbers[node] == 0 {
		number := 1
		for other := range w.nodeNumbers {
			if other.Gateway == node.Gateway {
				number++
			}
		}
		w.nodeNumbers[node] = number
	}
	if node.Gateway {
		return fmt.Sprint("gateway ", w.nodeNumbers[node])
	}
	return fmt.Sprint("worker ", w.nodeNumbers[node])
}

// picture answers for a new moment, or for the frozen one that is asked for. If the server has stopped, it answers for the
// last that there is.
func (w *world) picture(ctx context.Context, asked request) (*frame, error) {
	var stalled bool
	if asked.run != 0 && asked.run != w.run { // the page's choices were made in another world
		asked.Question, asked.moment, asked.frozenAt = moment.Question{}, 0, 0
	}
	if asked.moment == 0 {
		s, err := w.shoot(ctx, moment.ToShow)
		w.shownAt.Store(new(time.Now()))
		if err == nil {
			asked.moment = s.number
		} else {
			stalled, asked.moment, asked.frozenAt = true, w.newest.Load(), w.newest.Load()
		}
	}
	held := w.shelf.Hold(moment.Key{Run: w.run, Number: asked.frozenAt})
	s, kept := w.shelf.Get(moment.Key{Run: w.run, Number: asked.moment})
	switch {
	case !kept && stalled:
		return nil, errNoTick
	case !kept:
		return nil, moment.ErrNotKept
	}
	f := compose(ctx, s, asked)
	f.Run, f.Clustered, f.TickRate = w.run, w.cluster != nil, w.server.TickRate()
	if stalled {
		f.Stalled = time.Since(s.at).Seconds()
	}
	for _, earlier := range held {
		if held[len(held)-1].at.Sub(earlier.at) <= moment.Span {
			f.Steps = append(f.Steps, step{earlier.number, earlier.tick})
		}
	}
	return f, nil
}
