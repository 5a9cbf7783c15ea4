// Command shooter serves a small top-down team shooter, in which the browser is a real client. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/sightline/sightline/examples/shooter/lobby"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

type options struct {
	listen, client string
	teamSize       int
	latency        time.Duration
	loss           float64
}

func main() {
	var o options
	flag.StringVar(&o.listen, "listen", "127.0.0.1:8090", "the `address` to serve. With :8090, other machines can play too")
	flag.StringVar(&o.client, "client", "", "serve the client that go generate wrote to this `folder`, and do not build one")
	flag.IntVar(&o.teamSize, "team", 4, "bots fill each team to this `size`, from 0 to 8")
	flag.DurationVar(&o.latency, "latency", 0, "add this much to each player's round trip, up to 1s")
	flag.Float64Var(&o.loss, "loss", 0, "lose this `share` of the packets each way, up to 0.5")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
	if err := run(ctx, o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "shooter:", err)
		os.Exit(1)
	}
}

func (o options) check() error {
	switch {
	case o.teamSize < 0 || o.teamSize > 8:
		return errors.New("-team must be from 0 to 8")
	case o.latency < 0 || o.latency > time.Second:
		return errors.New("-latency must be from 0 to 1s")
	case o.loss >= 0 && o.loss <= 0.5:
		return nil
	}
	return errors.New("-loss must be from 0 to 0.5: for 5%, give 0.05")
}

// run serves until ctx ends.
func run(ctx context.Context, o options, out io.Writer) error {
	if err := o.check(); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return fmt.Errorf("%w (choose another address with -listen)", err)
	}
	defer listener.Close()
	if o.client == "" {
		fmt.Fprintln(out, "Building the browser's client. The first time takes about a minute.")
		o.client, err = buildClient(ctx)
		defer os.RemoveAll(o.client)
		if err != nil {
			return err
		}
	}
	routes, err := pageRoutes(o.client)
	if err != nil {
		return err
	}
	hub, err := lobby.New(o.teamSize)
	if err != nil {
		return err
	}
	routes.Handle("/play", ws.Handler(func(conn transport.Conn) { hub.Accept(addLag(conn, o.latency, o.loss)) }))

	web := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer web.Close()
	ctx, stop := context.WithCancelCause(ctx)
	go func() { stop(web.Serve(listener)) }()
	fmt.Fprintf(out, "Play at http://%s (Ctrl-C stops)\n", browsable(listener.Addr()))
	hub.Run(ctx)
	if failure, failed := errors.AsType[*net.OpError](context.Cause(ctx)); failed {
		return failure
	}
	return nil
}

// browsable has this machine's name in place of the address that stands for all of its own.
func browsable(address net.Addr) string {
	name, err := os.Hostname()
	if tcp := address.(*net.TCPAddr); tcp.IP.IsUnspecified() && err == nil {
		return fmt.Sprintf("%s:%d", name, tcp.Port)
	}
	return address.String()
}
