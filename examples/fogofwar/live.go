package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/examples/fogofwar/bot"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/examples/fogofwar/page"
	"github.com/sightline/sightline/transport"
)

// runLive runs in real time whichever of the server, the bots and the page the flags ask for.
func runLive(ctx context.Context, o options, out, progress io.Writer) error {
	if o.connect != "" {
		return play(ctx, o, dialer(o.transport, o.connect, o.cert), nil, out, progress)
	}
	if o.workers > 0 || o.role != "" {
		return runCluster(ctx, o, out, progress)
	}
	server, err := newServer(o)
	if err != nil {
		return err
	}
	stopRecording, err := startRecording(o, server)
	if err != nil {
		return err
	}
	err = host(ctx, o, server, server.Run, out, progress)
	return errors.Join(err, stopRecording())
}

// host runs a server until ctx ends, or with -headless until its ticks are up.
func host(ctx context.Context, o options, server *sightline.Server, run func(context.Context) error, out, progress io.Writer) error {
	way, err := openEntrance(o.transport, cmp.Or(o.listen, anyLoopbackPort), server.Accept)
	if err != nil {
		return fmt.Errorf("%w (choose another address with -listen)", err)
	}
	defer way.close()
	if o.listen != "" {
		o.players = 0
		fmt.Fprintln(out, "Add bots with: fogofwar -headless", way.flags)
	}

	playing, stopPlaying := context.WithCancel(ctx)
	defer stopPlaying()
	if o.headless {
		due := everyTwoSeconds()
		server.AddSystem(func(sim *sightline.Sim) {
			if sim.Now() >= uint64(o.ticks) {
				stopPlaying()
			} else if due() {
				fmt.Fprintf(progress, "tick %d of %d, %d players\n", sim.Now(), o.ticks, len(server.Players()))
			}
		})
		err = run(playing)
		printPhases(out, server.Stats())
		return err
	}
	// The server outlasts its own clients, so that none of them takes its stopping for a fault.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error)
	go func() {
		err := run(serving)
		stopPlaying()
		served <- err
	}()
	err = play(playing, o, way.dial, server, out, progress)
	stopServing()
	return cmp.Or(<-served, err)
}

var errTicksAreUp = errors.New("the ticks are up")

// play runs the bots and the page. server is nil if it is in another process.
func play(ctx context.Context, o options, dial transport.Dialer, server *sightline.Server, out, progress io.Writer) error {
	bots, err := seatBots(ctx, o, dial, bot.Drive)
	if err != nil {
		return err
	}
	defer bots.close()
	if !o.headless {
		listener, err := net.Listen("tcp", o.http)
		if err != nil {
			return fmt.Errorf("%w (choose another address with -http)", err)
		}
		defer serve(listener, page.Handler(ctx, page.Config{Dial: dial, Server: server, Latency: o.latency, Loss: o.loss}))()
		fmt.Fprintf(out, "Play at http://%s (Ctrl-C stops)\n", listener.Addr())
	}
	ticks, due := 0, everyTwoSeconds()
	err = ecs.RunAtRate(ctx, game.TickRate, func() error {
		ticks++
		if o.headless && ticks > o.ticks {
			return errTicksAreUp
		} else if o.headless && due() {
			fmt.Fprintf(progress, "tick %d of %d\n", ticks, o.ticks)
		}
		return bots.update()
	})
	if o.headless {
		total := bots.total()
		fmt.Fprintf(out, "%d players received %d frames, in %d bytes\n", len(bots), total.Frames, total.BytesReceived)
		bots.printPredictions(out)
	}
	if why, closed := errors.AsType[*transport.Closed](err); closed && why.Code == transport.ShuttingDown {
		fmt.Fprintln(out, "The server has stopped.")
		return nil
	}
	if errors.Is(err, errTicksAreUp) {
		return nil
	}
	return err
}
