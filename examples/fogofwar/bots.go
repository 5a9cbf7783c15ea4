package main

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/examples/fogofwar/lag"
	"github.com/sightline/sightline/transport"
)

// A seat is a client, over a connection with the latency and loss that the flags ask for.
type seat struct {
	*sightline.Client
	conn *lag.Conn
}

func takeSeat(ctx context.Context, o options, dial transport.Dialer, seed uint64) (seat, error) {
	conn, err := lag.Dial(ctx, dial, seed)
	if err != nil {
		return seat{}, err
	}
	conn.Set(o.latency, o.loss)
	client, err := sightline.NewClient(sightline.NewWorld(), game.Schema(), conn)
	return seat{client, conn}, err
}

type seats []seat

func seatBots(ctx context.Context, o options, dial transport.Dialer, drive func(*sightline.Client, uint64)) (bots seats, err error) {
	for i := range o.players {
		seed := o.seed<<16 + uint64(i)
		s, err := takeSeat(ctx, o, dial, seed)
		if err != nil {
			bots.close()
			return nil, err
		}
		drive(s.Client, seed)
		bots = append(bots, s)
	}
	return bots, nil
}

func (all seats) update() error {
	for _, s := range all {
		if err := s.Update(); err != nil {
			return err
		}
		s.conn.Advance()
	}
	return nil
}

// awaitFrames gives sockets time to deliver, which a server that runs flat out would not.
func (all seats) awaitFrames() {
	deadline := time.Now().Add(time.Second / game.TickRate)
	for _, s := range all {
		for s.conn.Poll() && time.Now().Before(deadline) {
			time.Sleep(50 * time.Microsecond)
		}
	}
}

// close has them wait for the server's answer together.
func (all seats) close() {
	var closing sync.WaitGroup
	for _, s := range all {
		closing.Go(s.Close)
	}
	closing.Wait()
}

func (all seats) total() (total sightline.ClientStats) {
	for _, s := range all {
		stats := s.Stats()
		total.Frames += stats.Frames
		total.BytesReceived += stats.BytesReceived
		total.Confirmed += stats.Confirmed
		total.Dropped += stats.Dropped
		total.Rollbacks += stats.Rollbacks
	}
	return total
}

func (all seats) printPredictions(out io.Writer) {
	total := all.total()
	fmt.Fprintf(out, "predictions: %d confirmed, %d dropped\nrollbacks: %d\n", total.Confirmed, total.Dropped, total.Rollbacks)
}
