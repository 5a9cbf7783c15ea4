//go:build unix

package cluster

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The two tests of faults mostly wait for leases to run out, so they run side by side.
func TestFaultsOfWorkers(t *testing.T) {
	needTime(t)
	t.Parallel()
	s := newSite(t)
	s.open(startProcess(t, "nats -1 "+t.TempDir(), s.hear).ready)
	for range rounds() {
		s.killWorker()
		s.pauseWorker()
	}
}

func TestFaultsOfGatewaysAndNATS(t *testing.T) {
	needTime(t)
	t.Parallel()
	s, role := newSite(t), fmt.Sprint("nats ", steadyPort(t), " ", t.TempDir())
	server := startProcess(t, role, s.hear)
	s.open(server.ready)
	for range rounds() {
		s.killGateway()

		server.kill()
		back := time.Now().Add(faultLease * 3 / 2)
		s.await("the outage to pass", func() bool { return time.Now().After(back) })
		server = startProcess(t, role, s.hear)
		s.awaitRecovery("NATS was away for longer than a lease")
	}
	s.stopAll()
}

func rounds() int {
	count, _ := strconv.Atoi(os.Getenv("ROUNDS"))
	return max(1, count)
}

// Each of three NATS servers is killed in turn, and the nodes' own faults happen while it is away.
func TestFaultsWithThreeReplicas(t *testing.T) {
	if os.Getenv("REPLICATED") == "" {
		t.Skip("it takes minutes, since NATS elects a leader in 4 to 9 s: set REPLICATED=1")
	}
	s, ports := newSite(t), freePorts(t, 6)
	var roles, urls [3]string
	var servers [3]*process
	for i := range servers {
		roles[i] = fmt.Sprint("replica ", ports[i], ",", ports[3+i], ",", strings.Join(ports[3:], ","), " ", t.TempDir())
		servers[i] = startProcess(t, roles[i], s.hear)
		urls[i] = servers[i].ready
	}
	s.open(strings.Join(urls[:], ","))
	for i, fault := range []func(){s.killWorker, s.killGateway, s.pauseWorker} {
		servers[i].kill()
		s.awaitRecovery("a NATS server was killed")
		s.awaitCheckpoint()
		fault()
		servers[i] = startProcess(t, roles[i], s.hear)
		s.awaitCheckpoint()
		s.awaitRecovery("the NATS server came back")
	}
	s.stopAll()
}

func freePorts(t *testing.T, count int) (ports []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// awaitCheckpoint waits until all has run well for several leases, and an egg laid after that has been stored.
func (s *site) awaitCheckpoint() {
	began, wanted := time.Now(), eggTags+s.newestTick()+4*faultTickRate
	s.await("a checkpoint", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Max(s.kept) > wanted
	})
	s.t.Logf("a checkpoint of 4 s on came after %v", time.Since(began).Round(10*time.Millisecond))
}

func (s *site) killWorker() {
	s.workers[1].kill()
	s.workers = slices.Delete(s.workers, 1, 2)
	s.awaitRecovery("a worker was killed")
	s.addWorker()
	s.awaitRecovery("a worker joined")
}

func (s *site) pauseWorker() {
	paused := s.workers[0]
	require.NoError(s.t, paused.Process.Signal(syscall.SIGSTOP))
	s.workers = s.workers[1:]
	s.awaitRecovery("a worker was paused past its lease")
	require.NoError(s.t, paused.Process.Signal(syscall.SIGCONT))
	s.workers = append(s.workers, paused)
	s.awaitRecovery("the paused worker woke")
}

func (s *site) killGateway() {
	s.address[0].Store(&s.gateways[1].ready)
	s.gateways[0].kill()
	s.awaitRecovery("a gateway was killed")
	s.gateways[0], s.gateways[1] = s.gateways[1], startProcess(s.t, "gateway "+s.url, s.hear)
	s.address[1].Store(&s.gateways[1].ready)
}

func (s *site) stopAll() {
	s.stop(s.gateways[0], &s.address[0], &s.address[1])
	for _, w := range s.workers {
		s.stop(w)
	}
	s.workers = nil
	s.addWorker()
	s.awaitRecovery("a gateway and all workers stopped, and one worker started")
}
