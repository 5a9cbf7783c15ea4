package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport/devcert"
)

// grace is short, so that the sessions of vanished clients reach their steady number early in a run.
const grace = 10 * time.Second

func runServer(p plan, out io.Writer) error {
	server, err := sightline.NewServer(sightline.NewWorld(), newSchema(),
		sightline.TickRate(tickRate), sightline.DefaultScope(sightline.ScopeSight), sightline.Grace(grace),
		sightline.Authenticate(func(context.Context, []byte) (string, error) { return "", nil }))
	certificate, certificateErr := devcert.New()
	if err := errors.Join(err, certificateErr); err != nil {
		return err
	}
	newWorld(p.Clients).simulateOn(server)
	for _, name := range p.Transports {
		port, listener, err := listen(name, certificate.TLS, server.Accept)
		if err != nil {
			return err
		}
		defer listener.Close()
		p.Ports, p.Hash = append(p.Ports, port), certificate.Hash
	}

	const timeToJoin = time.Minute
	ctx, stop := context.WithTimeout(context.Background(), p.Duration+p.Duration/10+timeToJoin)
	defer stop()
	reports, wait, err := startBots(ctx, p)
	if err != nil {
		return err
	}
	defer wait()
	table := newTable(p, server, out)
	go func() {
		for range table.wanted + 1 {
			var report botReport
			if reports.Decode(&report) != nil {
				break
			}
			server.Do(func() { table.add(report) })
		}
		server.Do(stop)
	}()
	return errors.Join(server.Run(ctx), table.finish())
}

func startBots(ctx context.Context, p plan) (reports *json.Decoder, wait func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	child := exec.CommandContext(ctx, self)
	child.Env, child.Stderr = append(os.Environ(), botsVariable+"=1"), os.Stderr
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr, child.Start()); err != nil {
		return nil, nil, err
	}
	wait = func() {
		_ = in.Close()
		_ = child.Wait() // one that ended early shows as missing lines
	}
	return json.NewDecoder(out), wait, json.NewEncoder(in).Encode(p)
}
