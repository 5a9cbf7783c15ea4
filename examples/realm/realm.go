package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

// A host is one server, or a cluster. When run returns, the world is on the disk.
type host struct {
	accept func(transport.Conn)
	run    func(context.Context) error
}

// A realm is a world in a folder. With no workers, one server runs it.
type realm struct {
	game    game
	folder  string
	workers int
}

func (r realm) open() (host, error) {
	if r.workers == 0 {
		return openServer(r.game, r.folder)
	}
	return openCluster(r.game, r.folder, r.workers)
}

// serve starts the realm, and stops it when visit returns. The context of visit ends if the realm fails.
func (r realm) serve(ctx context.Context, visit func(ctx context.Context, url string) error) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	h, err := r.open()
	if err != nil {
		return err
	}
	web := &http.Server{Handler: ws.Handler(h.accept), ReadHeaderTimeout: 10 * time.Second}
	defer web.Close()
	go func() { _ = web.Serve(listener) }()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stopped := make(chan error, 1)
	go func() {
		defer stop()
		stopped <- h.run(ctx)
	}()
	err = visit(ctx, "ws://"+listener.Addr().String())
	stop()
	return errors.Join(<-stopped, err)
}
