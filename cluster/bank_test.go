//go:build unix

package cluster

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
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

// TestBank runs the bank on real processes for as long as SIGHTLINE_BANK says, such as 30m, with the faults that
// SIGHTLINE_SEED picks. Each round has one or two at once, and then an audit.
func TestBank(t *testing.T) {
	length, err := time.ParseDuration(os.Getenv("SIGHTLINE_BANK"))
	if err != nil {
		t.Skip("set SIGHTLINE_BANK to a time, such as 1m")
	}
	seed, _ := strconv.ParseUint(os.Getenv("SIGHTLINE_SEED"), 10, 64)
	b := newBank(t, seed)
	b.audit("the start")
	survived, total := map[string]int{}, 0
	for end := time.Now().Add(length); time.Now().Before(end); {
		b.setOpen(true)
		var names []string
		var mends []func()
		for range 1 + b.faults.IntN(2) {
			b.play(5 + b.faults.IntN(25))
			name, mend := b.strike()
			if mend != nil {
				names, mends = append(names, name), append(mends, mend)
			}
		}
		b.play(b.faults.IntN(3 * int(faultLease/bankStep)))
		for _, mend := range slices.Backward(mends) {
			mend()
		}
		b.refill()
		b.play(20)
		b.audit(strings.Join(names, " and "))
		for _, name := range names {
			survived[name]++
			total++
		}
		t.Logf("%d faults survived, with %q", total, names)
	}
	t.Logf("seed %d: %d faults survived: %v", seed, total, survived)
	for _, c := range b.clients {
		hero := sightline.Get[Hero](c, c.Pawn(c.Player()))
		t.Logf("player %d: %d commands, of which %d named accounts, %d moved gold and %d were in doubt, and %d events for everyone",
			c.Player(), c.sent, c.named, hero.Moved, c.doubted, c.cries)
		require.NotZero(t, hero.Moved)
	}
}

const bankStep = 50 * time.Millisecond

func bankNodeConfig(arguments []string) Config {
	config := bankConfig(func() bool {
		_, err := os.Stat(arguments[1])
		return err == nil
	})
	config.URL, config.Lease = arguments[0], faultLease
	config.Options = append(config.Options, sightline.TickRate(faultTickRate), sightline.Threads(1), sightline.Timeout(5*time.Minute),
		sightline.Grace(5*time.Minute), sightline.OnFault(func(err error) { fmt.Println("fault", strings.ReplaceAll(err.Error(), "\n", " ")) }))
	return config
}

func beBankWorker(ctx context.Context, arguments []string) error {
	w, err := NewWorker(ctx, bankNodeConfig(arguments))
	if err != nil {
		return err
	}
	fmt.Println("ready", w.w.Members.Self)
	return w.Run(ctx)
}

func beBankGateway(ctx context.Context, arguments []string) error {
	return serveGateway(ctx, bankNodeConfig(arguments))
}

type bank struct {
	t *testing.T
	// faults are apart from choices, so that a seed gives the same ones however the timing goes.
	faults, choices   *rand.Rand
	folder, url, flag string
	open              bool
	nats              *process
	workers           [3]*bankNode
	gateways          [2]*bankNode
	addresses         [2]atomic.Pointer[string]
	clients           []*bankClient

	mu       sync.Mutex
	reported []string
}

// A bankNode reaches NATS by a line that can be cut.
type bankNode struct {
	*process
	line   *line
	struck bool
}

type bankClient struct {
	*sightline.Client
	// named counts the commands that name two accounts, and doubted those whose entities the client was told may be lost.
	sent, named, doubted int
	*tally
}

func newBank(t *testing.T, seed uint64) *bank {
	b := &bank{t: t, faults: rand.New(rand.NewPCG(seed, 1)), choices: rand.New(rand.NewPCG(seed, 2)), folder: t.TempDir()}
	b.flag = filepath.Join(t.TempDir(), "open")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the nodes last reported:\n%s", strings.Join(b.reported[max(0, len(b.reported)-30):], "\n"))
		}
	})
	b.nats = startProcess(t, fmt.Sprint("nats ", steadyPort(t), " ", b.folder), b.hear)
	b.url = b.nats.ready
	b.refill()
	for i := range 3 {
		b.dial(i)
	}
	return b
}

func (b *bank) hear(p *process, verb, rest string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reported = append(b.reported, fmt.Sprintf("%s %d %s %.600s", time.Now().Format(time.TimeOnly), p.Process.Pid, verb, rest))
	if strings.Contains(rest, "panic") || strings.Contains(rest, "is a ghost") {
		b.t.Errorf("the game's code went wrong: %s", rest)
	}
}

// refill replaces the nodes that have ended, as a supervisor would.
func (b *bank) refill() {
	start := func(n **bankNode, role string) {
		if *n != nil && !(*n).hasEnded() {
			return
		}
		if *n != nil {
			(*n).line.close()
		}
		l := newLine(b.t, strings.TrimPrefix(b.url, "nats://"))
		*n = &bankNode{process: startProcess(b.t, fmt.Sprint(role, " nats://", l.Addr(), " ", b.flag), b.hear), line: l}
	}
	for i := range b.workers {
		start(&b.workers[i], "bank-worker")
	}
	for i := range b.gateways {
		start(&b.gateways[i], "bank-gateway")
		b.addresses[i].Store(&b.gateways[i].ready)
	}
}

func (b *bank) dial(number int) {
	var attempts atomic.Int64
	c := &bankClient{}
	client, err := sightline.Dial(sightline.NewWorld(), bankSchema(), func(ctx context.Context) (transport.Conn, error) {
		return ws.Dialer(*b.addresses[(number+int(attempts.Add(1)))%len(b.addresses)].Load())(ctx)
	}, sightline.Timeout(5*time.Minute), sightline.Grace(5*time.Minute), sightline.OnFault(func(err error) {
		var count int
		if _, other := fmt.Sscanf(err.Error(), "the session resumed with new ids, and the entities that %d commands", &count); other != nil {
			b.t.Errorf("a client: %v", err)
		}
		c.doubted += count
	}))
	require.NoError(b.t, err)
	b.t.Cleanup(client.Close)
	c.Client, c.tally = client, newTally(b.t, client)
	b.clients = append(b.clients, c)
	for step := 0; c.Pawn(c.Player()).IsZero(); step++ {
		require.Less(b.t, step, patienceSteps, "a client found no hero")
		b.play(1)
	}
}

// patienceSteps is counted in steps, so that a machine that stands still fails nothing.
const patienceSteps = 1800

func (b *bank) setOpen(open bool) {
	b.open = open
	if open {
		require.NoError(b.t, os.WriteFile(b.flag, nil, 0o600))
	} else {
		require.NoError(b.t, os.RemoveAll(b.flag))
	}
}

func (b *bank) play(steps int) {
	for range steps {
		for _, c := range b.clients {
			if b.open && b.choices.IntN(3) == 0 {
				c.send(b.transfer(c))
			}
			require.NoError(b.t, c.Update())
		}
		time.Sleep(bankStep)
	}
}

func (c *bankClient) send(transfer Transfer) {
	if sightline.Send(c.Client, transfer) != nil {
		return
	}
	c.sent++
	if !transfer.From.IsZero() {
		c.named++
	}
}

// transfer names, one time in three, two accounts from anywhere in the world.
func (b *bank) transfer(c *bankClient) Transfer {
	if b.choices.IntN(3) > 0 {
		return Transfer{Number: c.sent}
	}
	return transferBetweenAny(c, c.sent, b.choices)
}

// audit shuts the bank, and waits until every client has counted right for some steps in a row.
func (b *bank) audit(after string) {
	b.setOpen(false)
	for step, right := 0, 0; right < 8; step++ {
		b.play(1)
		b.refill()
		right++
		for _, c := range b.clients {
			if wrong := c.check(c.Client, c.sent, len(b.clients)); wrong != "" {
				require.Less(b.t, step, patienceSteps, "after %s, player %d: %s", after, c.Player(), wrong)
				right = 0
			}
		}
	}
}

// strike causes a fault, and returns how to end it. It returns no way for one whose victim has been struck already.
func (b *bank) strike() (name string, mend func()) {
	worker, gateway := b.workers[b.faults.IntN(len(b.workers))], b.gateways[b.faults.IntN(len(b.gateways))]
	faults := map[string]func() func(){
		"a worker killed":     func() func() { return worker.signal(syscall.SIGKILL) },
		"a worker stopped":    func() func() { return worker.signal(syscall.SIGTERM) },
		"a worker paused":     func() func() { return worker.signal(syscall.SIGSTOP) },
		"a worker cut off":    worker.cutOff,
		"a gateway killed":    func() func() { return gateway.signal(syscall.SIGKILL) },
		"a gateway stopped":   func() func() { return gateway.signal(syscall.SIGTERM) },
		"a gateway paused":    func() func() { return gateway.signal(syscall.SIGSTOP) },
		"a gateway cut off":   gateway.cutOff,
		"all workers killed":  func() func() { return b.signalWorkers(syscall.SIGKILL) },
		"all workers stopped": func() func() { return b.signalWorkers(syscall.SIGTERM) },
		"NATS killed":         func() func() { return b.signalNATS(syscall.SIGKILL) },
		"NATS paused":         func() func() { return b.signalNATS(syscall.SIGSTOP) },
	}
	name = slices.Sorted(maps.Keys(faults))[b.faults.IntN(len(faults))]
	return name, faults[name]()
}

func (n *bankNode) signal(signal syscall.Signal) (mend func()) {
	if n.struck || n.Process.Signal(signal) != nil {
		return nil
	}
	n.struck = true
	return func() {
		n.struck = signal != syscall.SIGSTOP
		_ = n.Process.Signal(syscall.SIGCONT) // it may have ended
	}
}

func (n *bankNode) cutOff() (mend func()) {
	if n.struck {
		return nil
	}
	n.struck = true
	n.line.cut.Store(true)
	return func() {
		n.struck = false
		n.line.mend()
	}
}

func (b *bank) signalWorkers(signal syscall.Signal) (mend func()) {
	for _, w := range b.workers {
		_ = w.Process.Signal(signal) // it may have ended
		w.struck = true
	}
	return func() {}
}

func (b *bank) signalNATS(signal syscall.Signal) (mend func()) {
	server := b.nats
	if server == nil {
		return nil
	}
	require.NoError(b.t, server.Process.Signal(signal))
	b.nats = nil
	return func() {
		b.nats = server
		if signal == syscall.SIGSTOP {
			require.NoError(b.t, server.Process.Signal(syscall.SIGCONT))
			return
		}
		server.kill()
		b.nats = startProcess(b.t, fmt.Sprint("nats ", b.url[strings.LastIndex(b.url, ":")+1:], " ", b.folder), b.hear)
	}
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}
