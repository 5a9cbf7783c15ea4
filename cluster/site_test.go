//go:build unix

package cluster

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

// A site is a cluster of real processes, with two clients whose every frame is checked.
type site struct {
	t        *testing.T
	url      string
	workers  []*process
	gateways [2]*process
	// address is the gateway that each client dials.
	address [2]atomic.Pointer[string]
	clients [2]*sightline.Client

	mu         sync.Mutex
	simulators map[[2]string]*process // by tick and tag
	lastTick   map[*process]int
	kept       []int
	wrongs     []string
	faults     []string
}

func newSite(t *testing.T) *site {
	s := &site{t: t, simulators: map[[2]string]*process{}, lastTick: map[*process]int{}}
	t.Cleanup(func() {
		t.Logf("the nodes reported %q, and went wrong in %q", slices.Compact(slices.Sorted(slices.Values(s.faults))), s.wrongs)
	})
	return s
}

func (s *site) open(url string) {
	s.url = url
	for range 3 {
		s.addWorker()
	}
	for i := range s.gateways {
		s.gateways[i] = startProcess(s.t, "gateway "+url, s.hear)
		s.address[i].Store(&s.gateways[i].ready)
	}
	s.dial(0)
	s.dial(1)
	s.awaitRecovery("the start")
}

func (s *site) addWorker() {
	s.workers = append(s.workers, startProcess(s.t, "worker "+s.url, s.hear))
}

func (s *site) stop(p *process, redirected ...*atomic.Pointer[string]) {
	for _, address := range redirected {
		address.Store(&s.gateways[1].ready)
	}
	require.NoError(s.t, p.Process.Signal(syscall.SIGTERM))
	s.await("a node to stop", func() bool { return len(p.ended) > 0 })
	require.NoError(s.t, <-p.ended)
}

func (s *site) dial(i int) {
	var err error
	s.clients[i], err = sightline.Dial(sightline.NewWorld(), gameSchema(), func(ctx context.Context) (transport.Conn, error) {
		return ws.Dialer(*s.address[i].Load())(ctx)
	}, sightline.Timeout(time.Minute), sightline.Grace(time.Minute))
	require.NoError(s.t, err)
	s.t.Cleanup(s.clients[i].Close)
	s.await("a hero", func() bool { return !tagged(s.clients[i], heroTags+1+i).IsZero() })
}

func (s *site) hear(p *process, verb, rest string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch words := strings.Fields(rest); verb {
	case "simulated":
		s.lastTick[p], _ = strconv.Atoi(words[0])
		for _, tag := range words[1:] {
			if key := [2]string{words[0], tag}; s.simulators[key] != nil {
				s.wrongs = append(s.wrongs, fmt.Sprintf("entity %s was simulated twice in tick %s", tag, words[0]))
			} else {
				s.simulators[key] = p
			}
		}
	case "kept":
		tag, _ := strconv.Atoi(rest)
		s.kept = append(s.kept, tag)
	case "fault":
		s.faults = append(s.faults, rest)
	default:
		s.wrongs = append(s.wrongs, verb+" "+rest)
	}
}

// await checks the clients' worlds after every update.
func (s *site) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		for i, c := range s.clients {
			if c != nil {
				require.NoError(s.t, c.Update())
				s.inspect(c, 1+i)
			}
		}
		finished := done()
		s.mu.Lock()
		wrongs := s.wrongs
		s.mu.Unlock()
		if len(wrongs) > 0 || !finished && time.Now().After(deadline) {
			s.t.Fatalf("waiting for %s: %q", what, wrongs)
		} else if finished {
			return
		}
	}
}

func (s *site) inspect(c *sightline.Client, player int) {
	require.Contains(s.t, []sightline.PlayerID{0, sightline.PlayerID(player)}, c.Player())
	seen := map[int]bool{}
	for e, tag := range sightline.All[Tag](c) {
		private := sightline.Get[Secret](c, e) != nil || sightline.Get[Plan](c, e) != nil
		switch {
		case seen[tag.N]:
			s.t.Fatalf("player %d holds entity %d twice", player, tag.N)
		case tag.N == player-3, player == 1 && tag.N < -10, private && tag.N != heroTags+player, sightline.Get[Pace](c, e) != nil:
			s.t.Fatalf("player %d was sent entity %d, or its private state", player, tag.N)
		}
		seen[tag.N] = true
	}
}

// awaitRecovery waits for a tick in which every worker has a share and every walker is simulated, and then until both
// clients hold a later one, with all the walkers, all the eggs that were ever in a checkpoint, and their own secrets.
func (s *site) awaitRecovery(after string) {
	s.t.Helper()
	began, since, whole := time.Now(), s.newestTick(), 0
	s.await("every entity to be simulated after "+after, func() bool {
		for tick := since + 2; tick <= s.newestTick() && whole == 0; tick++ {
			if s.isWhole(tick) {
				whole = tick
			}
		}
		return whole != 0
	})
	s.mu.Lock()
	wanted := append(slices.Clone(s.kept), heroTags+1, heroTags+2)
	s.mu.Unlock()
	for tag := range walkers {
		wanted = append(wanted, tag)
	}
	s.await("the clients to hold every entity after "+after, func() bool {
		return !slices.ContainsFunc(s.clients[:], func(c *sightline.Client) bool {
			held := map[int]bool{}
			for _, tag := range sightline.All[Tag](c) {
				held[tag.N] = true
			}
			// An egg that a gateway has kept from a dead worker proves nothing, but it drops those on news of the next.
			return int(c.Stats().ServerTick) < whole+10 || slices.ContainsFunc(wanted, func(tag int) bool { return !held[tag] }) ||
				sightline.Get[Secret](c, tagged(c, heroTags+int(c.Player()))) == nil
		})
	})
	s.t.Logf("whole again %v after %s, with %d entities", time.Since(began).Round(10*time.Millisecond), after, len(wanted))
}

func (s *site) newestTick() (newest int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tick := range s.lastTick {
		newest = max(newest, tick)
	}
	return newest
}

func (s *site) isWhole(tick int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	working := map[*process]bool{}
	for tag := range walkers {
		working[s.simulators[[2]string{strconv.Itoa(tick), strconv.Itoa(tag)}]] = true
	}
	return !working[nil] && !slices.ContainsFunc(s.workers, func(p *process) bool { return !working[p] })
}
