package host_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

func TestNothingIsSentBeforeTheHookHasAdmittedAClient(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		var asked atomic.Bool
		answer := make(chan struct{})
		r := newRig(t, sightline.Authenticate(func(ctx context.Context, credential []byte) (string, error) {
			asked.Store(true)
			<-answer
			return checkPassword(ctx, credential)
		}))
		r.spawn(1)
		c := r.dial(tr.Listen(t, r.Accept))
		r.until(asked.Load)
		r.step(100)
		assert.Zero(t, c.Stats().BytesReceived)
		assert.Empty(t, r.Players())
		assert.Equal(t, 1, r.Stats().Handshakes)

		close(answer)
		r.settle(c)
		assert.Equal(t, []string{"connect", "spawn 1"}, c.story)
		assert.Equal(t, []string{"join 1 ada"}, r.story)
		assert.Zero(t, r.Stats().Handshakes)
	})
}

func TestARefusedClientLearnsNothing(t *testing.T) {
	for fault, hook := range map[string]sightline.ServerOption{
		"row 7":                    sightline.Authenticate(checkPassword),
		"no Admit or Authenticate": sightline.Authenticate(nil),
		"out of range":             sightline.Authenticate(func(_ context.Context, c []byte) (string, error) { return string(c[99]), nil }),
	} {
		t.Run(fault, func(t *testing.T) {
			r := newRig(t, hook)
			r.spawn(1)
			c := r.keep(sightline.NewClient(sightline.NewWorld(), sightline.NewSchema(), r.pipe(), sightline.Credential([]byte("guess"))))
			why := r.end(c)
			assert.Equal(t, transport.Refused, why.Code)
			assert.NotRegexp(t, "row 7|range|Tag", why.Reason)
			assert.Zero(t, c.Stats().BytesReceived)
			assert.Empty(t, r.story)
			require.Len(t, r.faults, 1)
			assert.ErrorContains(t, r.faults[0], fault)
		})
	}
}

func TestTheHookIsCancelledWhenItsClientGoes(t *testing.T) {
	loopback.ForbidLeaks(t)
	var asked, cancelled atomic.Bool
	r := newRig(t, sightline.Authenticate(func(ctx context.Context, _ []byte) (string, error) {
		asked.Store(true)
		<-ctx.Done()
		cancelled.Store(true)
		return "late", nil
	}))
	c := r.over(r.pipe())
	r.until(asked.Load)
	c.Close()
	r.until(cancelled.Load)
	r.step(5)
	assert.Empty(t, r.story)
}

func TestAnotherSchemaIsRefusedByName(t *testing.T) {
	r := newRig(t)
	other := rigSchema()
	sightline.Replicate[Badge](other)
	why := r.end(r.keep(sightline.NewClient(sightline.NewWorld(), other, r.pipe(), withPassword(nil)...)))
	assert.Equal(t, transport.SchemaMismatch, why.Code)
	assert.Contains(t, why.Reason, "Badge")
}

func TestALongCredentialCrossesALossyLink(t *testing.T) {
	long := bytes.Repeat([]byte("12345678"), 1024)
	r := newRig(t, sightline.Authenticate(func(_ context.Context, credential []byte) (string, error) {
		return fmt.Sprint(bytes.Equal(credential, long)), nil
	}))
	link := transport.NewLink(1, transport.Faults{Loss: 0.4, Repeat: 0.2})
	r.Accept(link.ServerEnd())
	c := r.over(link.ClientEnd(), sightline.Credential(long))
	r.until(func() bool { r.step(20); return c.Connected() })
	assert.Equal(t, []string{"join 1 true"}, r.story)
}

func TestAKickedClientIsToldWhyAndStaysOut(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		r := newRig(t)
		pawn, dial := r.spawn(1), tr.Listen(t, r.Accept)
		c := r.settle(r.dial(dial))
		sightline.Set(r, pawn, sightline.Owner{Player: c.Player()})
		var ownerAtLeave sightline.PlayerID
		r.OnLeave(func(sightline.PlayerID) { ownerAtLeave = r.Owner(pawn) })

		require.True(t, r.RemovePlayer(c.Player(), "no <b>shouting</b>"))
		assert.False(t, r.RemovePlayer(c.Player(), "again"))
		assert.Equal(t, transport.Closed{Code: transport.Kicked, Reason: "no <b>shouting</b>"}, r.end(c))
		assert.Equal(t, transport.Refused, r.end(r.dial(dial, sightline.Resume(c.Token()), sightline.Credential(nil))).Code)
		assert.Equal(t, []string{"join 1 ada", "disconnect 1 kicked", "leave 1"}, r.story)
		assert.Equal(t, c.Player(), ownerAtLeave)
	})
}

func TestACallbackMayKickItsOwnPlayer(t *testing.T) {
	for name, arrange := range map[string]func(*rig, func(sightline.PlayerID)){
		"join": func(r *rig, kick func(sightline.PlayerID)) {
			r.OnJoin(func(id sightline.PlayerID, _ string) { kick(id) })
		},
		"disconnect": func(r *rig, kick func(sightline.PlayerID)) {
			r.OnDisconnect(func(id sightline.PlayerID, _ error) { kick(id) })
		},
		"resume": func(r *rig, kick func(sightline.PlayerID)) { r.OnResume(kick) },
		"command": func(r *rig, kick func(sightline.PlayerID)) {
			sightline.OnCommand(r.Server, func(id sightline.PlayerID, _ Chat) { kick(id) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, sightline.MaxConnections(1, 1))
			arrange(r, func(id sightline.PlayerID) { r.RemovePlayer(id, name) })
			c := r.over(r.pipe())
			r.until(func() bool { return len(r.story) > 0 })
			if c.ended == nil {
				require.NoError(t, sightline.Send(c.Client, Chat{}))
				r.step(3)
				require.NoError(t, c.SetCredential(nil))
				require.NoError(t, c.Reconnect(r.pipe()))
				r.step(3)
			}
			r.end(c)
			assert.Equal(t, "leave 1", r.story[len(r.story)-1])
			assert.Equal(t, 1, strings.Count(fmt.Sprint(r.story), "leave"))
			r.over(r.pipe())
			r.until(func() bool { return strings.Contains(fmt.Sprint(r.story), "join 2") }) // its place is free again
		})
	}
}

func TestAClientThatClosesLeavesAtOnce(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		r := newRig(t)
		r.settle(r.dial(tr.Listen(t, r.Accept))).Close()
		r.until(func() bool { return len(r.Players()) == 0 })
		assert.Equal(t, []string{"join 1 ada", "disconnect 1 left", "leave 1"}, r.story)
		assert.Empty(t, r.faults)
	})
}

func TestShutdownTellsEveryoneBeforeItReturns(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		r := newRig(t)
		dial := tr.Listen(t, r.Accept)
		player, newcomer := r.settle(r.dial(dial)), loopback.Dial(t, dial)
		r.until(func() bool { return r.Stats().Handshakes == 1 })

		r.beside(func() { r.Shutdown("back at noon") })
		want := transport.Closed{Code: transport.ShuttingDown, Reason: "back at noon"}
		assert.Equal(t, want, r.end(player))
		assert.Equal(t, want, loopback.Reason(t, newcomer))
		assert.Equal(t, want, r.end(r.dial(dial)))
		assert.Equal(t, []string{"join 1 ada", "disconnect 1 shutting down", "leave 1"}, r.story)
		assert.ErrorContains(t, r.Connect(r.AddPlayer(), r.pipe()), "shut down")
	})
}

func TestRunReturnsOnlyOnceItsSocketsHaveSaidGoodbye(t *testing.T) {
	loopback.ForbidLeaks(t)
	r := newRig(t)
	serverEnd, clientEnd := loopback.WS.Pair(t)
	r.Accept(serverEnd)
	c := r.settle(r.over(clientEnd))
	ctx, cancel := context.WithCancel(t.Context())
	r.Do(cancel)
	r.beside(func() { assert.NoError(t, r.Run(ctx)) })
	select {
	case <-serverEnd.(transport.Lingerer).Linger():
	default:
		assert.Fail(t, "the socket is still closing")
	}
	assert.Equal(t, transport.ShuttingDown, r.end(c).Code)
}

func TestTheLogHasSessionsAndFewFaults(t *testing.T) {
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	server, err := sightline.NewServer(sightline.NewWorld(), rigSchema(), sightline.Logger(logger), sightline.Authenticate(checkPassword))
	require.NoError(t, err)
	r := &rig{Server: server, t: t}
	conn := r.pipe()
	c := r.settle(r.over(conn))
	conn.Close(transport.Closed{Reason: "bye\nlevel=ERROR forged"})
	r.step(1)
	start := time.Now()
	for range 500 {
		require.NoError(t, r.pipe().Send([]byte("nonsense")))
	}
	r.step(1)

	assert.Contains(t, log.String(), `level=DEBUG msg="sightline player joined" player=1 identity=ada`)
	assert.Contains(t, log.String(), `msg="sightline player left" player=1`)
	assert.NotContains(t, log.String(), "\nlevel=ERROR")
	assert.NotContains(t, log.String(), password)
	assert.NotContains(t, log.String(), fmt.Sprint(c.Token()))
	warnings := strings.Count(log.String(), "level=WARN")
	assert.GreaterOrEqual(t, warnings, 10)
	assert.LessOrEqual(t, warnings, 10*(1+int(time.Since(start).Seconds())))
}

func TestCloseReturnsOnceTheServerHasBeenTold(t *testing.T) {
	for _, tr := range loopback.All {
		r := newRig(t)
		conn := loopback.Dial(t, tr.Listen(t, r.Accept))
		r.settle(r.over(conn)).Close()
		select {
		case <-transport.Linger(conn):
		default:
			t.Error(tr.Name, "is still closing")
		}
		r.until(func() bool { return len(r.Players()) == 0 })
		assert.Contains(t, r.story, "disconnect 1 left")
	}
}

func TestCloseDeliversItsLastCommandsOverEachTransport(t *testing.T) {
	onEachTransport(t, func(t *testing.T, tr loopback.Transport) {
		r := newRig(t)
		c := r.settle(r.dial(tr.Listen(t, r.Accept)))
		handled := 0
		sightline.OnCommand(r.Server, func(sightline.PlayerID, Chat) { handled++ })
		for range 8 {
			require.NoError(t, sightline.Send(c.Client, Chat{string(make([]byte, 16000))}))
		}
		r.stopUpdating(c)
		var closing sync.WaitGroup
		closing.Go(c.Close)
		r.until(func() bool { return len(r.Players()) == 0 })
		closing.Wait()
		assert.Equal(t, 8, handled)
		assert.Contains(t, r.story, "disconnect 1 left")
	})
}
