//go:build unix

package cluster

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport/ws"
)

// The fault tests run this binary again, as a NATS server, a worker or a gateway.
const roleVariable = "SIGHTLINE_TEST_NODE"

func TestMain(m *testing.M) {
	role := strings.SplitN(os.Getenv(roleVariable), " ", 3)
	if len(role) < 2 {
		os.Exit(m.Run())
	}
	go func() { // so that no node outlives the test
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(3)
	}()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := map[string]func(context.Context, []string) error{
		"nats": beNATS, "replica": beReplica, "worker": beWorker, "gateway": beGateway,
		"bank-worker": beBankWorker, "bank-gateway": beBankGateway,
		"fragile-worker": beFragileWorker, "fragile-gateway": beFragileGateway,
	}[role[0]](ctx, role[1:])
	if stop(); err != nil {
		fmt.Println("failed", err)
		os.Exit(1)
	}
}

func beNATS(ctx context.Context, arguments []string) error {
	port, _ := strconv.Atoi(arguments[0])
	return serveNATS(ctx, &server.Options{Host: "127.0.0.1", Port: port, StoreDir: arguments[1]})
}

// beReplica is given its port for clients, its port for routes, and those of all the servers.
func beReplica(ctx context.Context, arguments []string) error {
	ports := strings.Split(arguments[0], ",")
	options := &server.Options{ServerName: ports[0], Host: "127.0.0.1", StoreDir: arguments[1], Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1"}}
	options.Port, _ = strconv.Atoi(ports[0])
	options.Cluster.Port, _ = strconv.Atoi(ports[1])
	options.Routes = server.RoutesFromStr("nats://127.0.0.1:" + strings.Join(ports[2:], ",nats://127.0.0.1:"))
	return serveNATS(ctx, options)
}

func serveNATS(ctx context.Context, options *server.Options) error {
	embedded, err := embed(options)
	if err != nil {
		return err
	}
	defer embedded.Close()
	fmt.Println("ready", embedded.URL())
	<-ctx.Done()
	return nil
}

const (
	faultRegions  = 6
	faultTickRate = 20
	faultLease    = time.Second
	// Walkers have tags from 0. A hero's is heroTags more than its player, and an egg's is eggTags more than its tick.
	walkers, heroTags, eggTags = 24, 100, 1000
)

// faultConfig has walkers who cross a border every five to ten ticks, so that some handover is always under way.
func faultConfig(url string) Config {
	config := also(gameConfig(faultRegions), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) {
			hero := spawnWalker(server.Sim, heroTags+int(player), 1, 1)
			sightline.Set(server, hero, sightline.Owner{Player: player})
			sightline.Set(server, hero, Secret{int(player)})
			sightline.Set(server, hero, Plan{int(player)})
			server.SetPawn(player, hero)
			server.SetTeam(player, sightline.TeamID(player))
			spy := spawnWalker(server.Sim, -int(player), 1, 1.5)
			sightline.Set(server, spy, sightline.ScopeListed)
			server.ShowTo(player, spy)
			server.HideFrom(1, spawnWalker(server.Sim, -10-int(player), 1, 1.25))
		})
	})
	config.Replicas = 1 + strings.Count(url, ",")
	config.URL, config.Lease, config.Checkpoint = url, faultLease, 300*time.Millisecond
	config.Options = append(config.Options, sightline.TickRate(faultTickRate), sightline.Threads(1), sightline.Timeout(time.Minute), sightline.Grace(time.Minute),
		sightline.OnFault(func(err error) { fmt.Println("fault", err) }))
	config.Populate = func(sim *sightline.Sim, region Region) {
		for tag := region.Number; tag < walkers; tag += faultRegions {
			spawnWalker(sim, tag, region.X+float64(tag%9), 1+float64(tag)/walkers)
		}
	}
	return config
}

// beWorker prints what it simulates in each tick, and each egg that it has got into a checkpoint.
func beWorker(ctx context.Context, arguments []string) error {
	w, err := NewWorker(ctx, faultConfig(arguments[0]))
	if err != nil {
		return err
	}
	eggs := map[int]func() (kept bool){}
	w.Server.AddSystem(func(sim *sightline.Sim) {
		line := fmt.Sprint("simulated ", sim.Now())
		for e, tag := range sightline.Simulated[Tag](sim) {
			if sightline.Get[Pace](sim, e) != nil {
				line += fmt.Sprint(" ", tag.N)
			}
		}
		fmt.Println(line)
		for tag, kept := range eggs {
			if kept() {
				fmt.Println("kept", tag)
				delete(eggs, tag)
			}
		}
		if r := w.w.Regions.ByNumber[sim.Now()%faultRegions]; r != nil {
			spawnAt(sim, eggTags+int(sim.Now()), regionSize*(float64(r.Number)+0.5))
			due := r.CheckpointAt
			eggs[eggTags+int(sim.Now())] = func() bool { return r.CheckpointAt != due && !r.Writing }
		}
	})
	fmt.Println("ready", w.w.Members.Self)
	return w.Run(ctx)
}

func beGateway(ctx context.Context, arguments []string) error {
	return serveGateway(ctx, faultConfig(arguments[0]))
}

func serveGateway(ctx context.Context, config Config) error {
	g, err := NewGateway(ctx, config)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { _ = http.Serve(listener, ws.Handler(g.Server.Accept)) }()
	fmt.Println("ready", "ws://"+listener.Addr().String())
	return g.Run(ctx)
}

type process struct {
	*exec.Cmd
	// ready is the word that it printed once it was.
	ready string
	ended chan error
}

// startProcess gives hear each line that the process prints, on another goroutine.
func startProcess(t *testing.T, role string, hear func(p *process, verb, rest string)) *process {
	t.Helper()
	binary, err := os.Executable()
	require.NoError(t, err)
	p, ready := &process{Cmd: exec.Command(binary), ended: make(chan error, 1)}, make(chan string, 1)
	p.Env, p.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	_, err = p.StdinPipe()
	require.NoError(t, err)
	out, err := p.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	go func() {
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if verb, rest, _ := strings.Cut(lines.Text(), " "); verb == "ready" {
				ready <- rest
			} else {
				hear(p, verb, rest)
			}
		}
		close(ready)
		p.ended <- p.Wait()
		close(p.ended)
	}()
	t.Cleanup(p.kill)
	p.ready = <-ready
	require.NotEmpty(t, p.ready, "%s did not start", role)
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended already
	<-p.ended
}
