package host_test

import (
	"context"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

// watched is a rig with one well-behaved client, which must get the frame of every tick.
type watched struct {
	*rig
	inbox     loopback.Inbox
	dialer    transport.Dialer
	bystander *client
}

func newWatched(t *testing.T, tr loopback.Transport) *watched {
	w := &watched{rig: newRig(t, sightline.TickRate(20), sightline.Timeout(3*time.Second), sightline.Grace(time.Second)), inbox: loopback.NewInbox()}
	w.dialer = tr.Listen(t, w.inbox.Accept)
	w.spawn(1)
	w.bystander, _ = w.player()
	t.Cleanup(func() {
		w.step(1)
		require.NoError(t, w.bystander.ended)
		assert.Equal(t, w.Now(), w.bystander.Stats().Frames, "a frame in every tick")
	})
	return w
}

// pair is in lockstep, so that a slow machine makes no timeout.
func (w *watched) pair() (serverEnd, clientEnd transport.Conn) {
	clientEnd = loopback.Dial(w.t, w.dialer)
	return loopback.Lockstep(w.inbox.Next(w.t), clientEnd)
}

func (w *watched) stranger() transport.Conn {
	serverEnd, clientEnd := w.pair()
	w.Accept(serverEnd)
	return clientEnd
}

func (w *watched) player() (*client, transport.Conn) {
	serverEnd, clientEnd := w.pair()
	require.NoError(w.t, w.Connect(w.AddPlayer(), serverEnd))
	return w.settle(w.over(clientEnd)), clientEnd
}

func (w *watched) resumeWith(token sightline.Token) transport.Closed {
	return w.end(w.over(w.stranger(), sightline.Resume(token), sightline.Credential(nil)))
}

// reason runs until the server ends conn, and has it do something before each tick.
func (w *watched) reason(conn transport.Conn, each func()) transport.Closed {
	for closed := len(w.Stats().Closed); len(w.Stats().Closed) == closed; w.step(1) {
		require.Less(w.t, w.Now(), uint64(200), "the server put up with it")
		each()
	}
	return loopback.Reason(w.t, conn)
}

func (w *watched) answerTo(conn transport.Conn, packet []byte) transport.Closed {
	require.NoError(w.t, conn.Send(packet))
	return w.reason(conn, func() {})
}

func (w *watched) hungPlayer() transport.Conn {
	c, conn := w.player()
	w.stopUpdating(c)
	return conn
}

var halfAHello = wire.Header{Kind: wire.Hello, Parts: 2, Part: 1}.AppendPacket(nil, make([]byte, wire.PartSize+1))

var abuses = []struct {
	name   string
	commit func(*watched) transport.Closed
	code   transport.Code
	reason string
}{
	{"no hello", func(w *watched) transport.Closed { return w.reason(w.stranger(), func() {}) }, transport.TimedOut, "handshake"},
	{"half a hello", func(w *watched) transport.Closed {
		conn := w.stranger()
		return w.reason(conn, func() { _ = conn.Send(halfAHello) })
	}, transport.TimedOut, "handshake"},
	{"never reads", func(w *watched) transport.Closed { return w.reason(w.hungPlayer(), func() {}) }, transport.TimedOut, "acked"},
	{"reads and sends but never acks", func(w *watched) transport.Closed {
		conn := w.hungPlayer()
		return w.reason(conn, func() {
			_, _ = conn.Receive()
			_ = conn.Send(halfAHello)
		})
	}, transport.TimedOut, "acked"},
	{"a stranger's nonsense", func(w *watched) transport.Closed { return w.answerTo(w.stranger(), []byte("GET /")) }, transport.BadPacket, "handshake"},
	{"a player's nonsense", func(w *watched) transport.Closed { return w.answerTo(w.hungPlayer(), []byte("GET /")) }, transport.BadPacket, "packet"},
	{"an ack of the future", func(w *watched) transport.Closed {
		return w.answerTo(w.hungPlayer(), wire.Header{Kind: wire.Reply, Tick: 999, Parts: 1}.AppendPacket(nil, make([]byte, 4)))
	}, transport.BadPacket, "acked tick 999"},
	{"another version", func(w *watched) transport.Closed {
		return w.answerTo(w.stranger(), wire.Header{Kind: wire.Hello, Parts: 1}.AppendPacket(nil, []byte{session.Version + 1, 0, 7}))
	}, transport.WrongVersion, "version 2"},
	{"a wrong token", func(w *watched) transport.Closed { return w.resumeWith(sightline.Token{1}) }, transport.Refused, "token"},
	{"an expired token", func(w *watched) transport.Closed {
		c, conn := w.player()
		conn.Close(broken)
		w.step(25)
		return w.resumeWith(c.Token())
	}, transport.Refused, "token"},
	{"a replaced token", func(w *watched) transport.Closed {
		c, _ := w.player()
		heir := w.settle(w.over(w.stranger(), sightline.Resume(c.Token())))
		why := w.resumeWith(c.Token())
		w.settle(heir)
		return why
	}, transport.Refused, "token"},
}

func TestAnAbuseEndsOnlyItsOwnConnection(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		for _, abuse := range abuses {
			t.Run(abuse.name, func(t *testing.T) {
				t.Parallel()
				why := abuse.commit(newWatched(t, tr))
				assert.Equal(t, abuse.code, why.Code)
				assert.Contains(t, why.Reason, abuse.reason)
			})
		}
	})
}

func TestAFloodEndsOnlyItsOwnConnection(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		for _, joins := range []bool{false, true} {
			r := newRig(t)
			dial := tr.Listen(t, r.Accept)
			bystander, conn := r.settle(r.dial(dial)), loopback.Dial(t, dial)
			if joins {
				r.stopUpdating(r.settle(r.over(conn)))
			}
			r.until(func() bool {
				for i := range 96 {
					_ = conn.Send(halfAHello)
					if i%16 == 0 && tr.Name == loopback.WebTransport.Name {
						time.Sleep(100 * time.Microsecond) // WebTransport would drop all but 32 of a burst
					}
				}
				return len(r.faults) > 0
			})
			assert.Equal(t, transport.OverLimit, loopback.Reason(t, conn).Code)
			assert.Equal(t, []sightline.PlayerID{r.settle(bystander).Player()}, r.Players())
		}
	})
}

func TestABurstWithinTheLimitIsNoFlood(t *testing.T) {
	w := newWatched(t, loopback.Memory)
	c, conn := w.player()
	for range 1024 {
		require.NoError(t, conn.Send(halfAHello))
	}
	for range 200 {
		for range 31 { // and its ack
			require.NoError(t, conn.Send(halfAHello))
		}
		w.step(1)
	}
	assert.NoError(t, c.ended)
}

func TestAnOversizedMessageEndsOnlyItsOwnConnection(t *testing.T) {
	loopback.ForbidLeaks(t)
	w := newWatched(t, loopback.Memory)
	assert.Equal(t, transport.OverLimit, w.answerTo(w.hungPlayer(), make([]byte, transport.MaxPacket+1)).Code)

	r := newRig(t)
	web := httptest.NewServer(ws.Handler(r.Accept))
	defer web.Close()
	url := strings.Replace(web.URL, "http", "ws", 1)
	bystander := r.settle(r.dial(ws.Dialer(url)))
	raw, _, err := websocket.Dial(t.Context(), url, nil)
	require.NoError(t, err)
	defer func() { _ = raw.CloseNow() }()
	require.NoError(t, raw.Write(t.Context(), websocket.MessageBinary, make([]byte, 4000)))
	_, farewell, err := raw.Read(t.Context())
	require.NoError(t, err)
	assert.Contains(t, string(farewell), "oversized")
	r.until(func() bool { return r.Stats().Closed[transport.OverLimit] == 1 })
	r.settle(bystander)
}

func TestConnectionsAreCapped(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		r := newRig(t, sightline.MaxConnections(2, 2))
		dial := tr.Listen(t, r.Accept)
		first, second := r.settle(r.dial(dial)), r.settle(r.dial(dial))
		why := r.end(r.dial(dial))
		assert.Equal(t, transport.Closed{Code: transport.Overloaded, Reason: "the server has 2 sessions, which is its limit"}, why)
		r.settle(r.dial(dial, sightline.Resume(second.Token()))) // a resume needs no new place

		idle := loopback.Dial(t, dial)
		r.until(func() bool { return r.Stats().Handshakes == 1 })
		loopback.Dial(t, dial)
		r.until(func() bool { return r.Stats().Handshakes == 2 })
		loopback.Dial(t, dial)
		r.until(func() bool { return r.Stats().Closed[transport.Overloaded] == 2 })
		why = loopback.Reason(t, idle)
		assert.Equal(t, transport.Closed{Code: transport.Overloaded, Reason: "2 handshakes are under way, which is the limit"}, why)

		first.Close()
		r.until(func() bool { return len(r.Players()) == 1 })
		r.settle(r.dial(dial)) // though the idle ones have every place
	})
}

func TestHooksThatHangAreCapped(t *testing.T) {
	loopback.ForbidLeaks(t)
	var running atomic.Int64
	r := newRig(t, sightline.MaxConnections(10, 2), sightline.Authenticate(func(context.Context, []byte) (string, error) {
		running.Add(1)
		<-t.Context().Done()
		return "", nil
	}))
	for started := range int64(2) {
		c := r.over(r.pipe())
		r.until(func() bool { return running.Load() > started })
		c.Close()
	}
	r.step(1)
	assert.Equal(t, transport.Overloaded, r.end(r.over(r.pipe())).Code)
}

func TestLongHellosAreSpreadOverTicks(t *testing.T) {
	r := newRig(t, sightline.Admit(nil)) // so each is refused in the tick that parses it
	hello, err := (&session.Hello{Token: session.Token{1}, Credential: make([]byte, session.MaxCredential)}).Packets()
	require.NoError(t, err)
	for range 100 {
		conn := r.pipe()
		for _, packet := range hello {
			require.NoError(t, conn.Send(packet))
		}
	}
	r.step(1)
	assert.Len(t, r.faults, 32)
	r.step(3)
	assert.Len(t, r.faults, 100)
}
