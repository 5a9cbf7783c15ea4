package page

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/examples/fogofwar/lag"
	"github.com/sightline/sightline/replay"
	"github.com/sightline/sightline/transport"
)

const (
	maxTabs      = 32
	maxWishBytes = 256
)

// lobby makes a player of each WebSocket that the page opens.
type lobby struct {
	ctx    context.Context
	dial   transport.Dialer
	replay *replay.File
	places chan struct{}
	seats  seats
}

func (l *lobby) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	seat := r.URL.Query().Get("seat")
	if len(seat) > maxSeatBytes {
		http.Error(w, "the name of the seat is too long", http.StatusBadRequest)
		return
	}
	socket, err := websocket.Accept(w, r, nil) // it refuses the pages of other origins
	if err != nil {
		return
	}
	select {
	case l.places <- struct{}{}:
		err = l.play(socket, seat)
		<-l.places
	default:
		err = errors.New("too many tabs are playing")
	}
	reason := "the server has stopped"
	if err != nil {
		reason = fmt.Sprintf("%.120s", err) // a close frame holds no more
	}
	_ = socket.Close(websocket.StatusGoingAway, reason)
}

func (l *lobby) newTab(ctx context.Context, seat string) (*tab, error) {
	if l.replay != nil {
		return newReplayTab(l.replay)
	}
	conn, err := lag.Dial(ctx, l.dial, rand.Uint64())
	if err != nil {
		return nil, err
	}
	return newTab(conn, l.seats.resume(seat)...)
}

// play ticks the tab's client. Reading and writing have their own goroutines, so a slow tab holds up nothing.
func (l *lobby) play(socket *websocket.Conn, seat string) error {
	ctx, stop := context.WithCancel(l.ctx)
	defer stop()
	t, err := l.newTab(ctx, seat)
	if err != nil {
		return err
	}
	if seat == "" || l.replay != nil {
		defer t.Close()
	} else {
		release := l.seats.keep(seat, t.Client)
		defer release()
		// With this code the server keeps the session, for the tab to come back to.
		defer t.conn.Close(transport.Closed{Code: transport.TimedOut, Reason: "the tab has gone"})
	}

	// A context that ended would close the socket before it could give a reason.
	open, views := context.WithoutCancel(ctx), make(chan view, 1)
	defer close(views)
	socket.SetReadLimit(maxWishBytes)
	go func() {
		defer stop()
		for w := (wish{}); wsjson.Read(open, socket, &w) == nil; w = (wish{}) {
			t.hear(w)
		}
	}()
	go func() {
		for v := range views {
			if wsjson.Write(open, socket, v) != nil {
				stop()
			}
		}
	}()
	return ecs.RunAtRate(ctx, game.TickRate, func() error {
		if err := t.step(); err != nil {
			return err
		}
		if t.hasView() && len(views) == 0 {
			views <- t.view()
		}
		return nil
	})
}
