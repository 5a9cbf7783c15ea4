package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"time"

	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/examples/fogofwar/lag"
)

type options struct {
	headless                 bool
	ticks, players, entities int
	seed                     uint64
	loss                     float64
	latency                  time.Duration
	profile, transport       string
	http, listen             string
	connect, cert            string
	workers                  int
	role, nats               string
	record, replay           string
}

func (o options) town() game.Town { return game.TownFor(o.players, o.entities) }

// parseOptions writes to help only for -h. Its errors are one line each.
func parseOptions(arguments []string, help io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("fogofwar", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&o.headless, "headless", false, "serve no page: run flat out, check every client, and print a summary")
	flags.IntVar(&o.ticks, "ticks", 1800, "how long a -headless run is")
	flags.IntVar(&o.players, "players", 8, "how many bots play")
	flags.IntVar(&o.entities, "entities", 300, "how many entities the town starts with; it grows to hold them")
	flags.Uint64Var(&o.seed, "seed", 1, "the seed of the critters, the loot, the bots and the lost packets")
	flags.Float64Var(&o.loss, "loss", 0, "the share of packets lost in each direction, such as 0.1")
	flags.DurationVar(&o.latency, "latency", 0, "the round trip that is added, such as 100ms")
	flags.StringVar(&o.profile, "profile", "", "write a `cpu|mem` profile to the current directory")
	flags.StringVar(&o.transport, "transport", "", "`mem|ws|quic` (default mem, or ws with -listen or -connect)")
	flags.StringVar(&o.http, "http", "127.0.0.1:8080", "the loopback `address` of the page; port 0 takes any that is free")
	flags.StringVar(&o.listen, "listen", "", "run the server without bots, and take clients at this `address`")
	flags.StringVar(&o.connect, "connect", "", "run the bots without a server, and connect them to this `address`")
	flags.StringVar(&o.cert, "cert", "", "with -connect over quic, the certificate's `hash` that -listen printed")
	flags.IntVar(&o.workers, "workers", 0, "run a cluster of this many workers and a gateway, in this process")
	flags.StringVar(&o.role, "role", "", "run one node of a cluster: `worker|gateway`, or nats for a server that they can share")
	flags.StringVar(&o.nats, "nats", "", "with -role worker or gateway, the `URL` of NATS")
	flags.StringVar(&o.record, "record", "", "write the match to this `file`")
	flags.StringVar(&o.replay, "replay", "", "play this `file` on the page, or with -headless check every view of it")

	err = flags.Parse(arguments)
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(help)
		flags.Usage()
		return o, err
	case err != nil:
		return o, fmt.Errorf("%w (-h lists the flags)", err)
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag (-h lists them)", flags.Arg(0))
	}
	if o.listen+o.connect != "" {
		o.transport = cmp.Or(o.transport, "ws")
	}
	o.transport = cmp.Or(o.transport, "mem")
	return o, o.validate()
}

func (o options) validate() error {
	for _, rule := range []struct {
		holds     bool
		complaint string
	}{
		{o.ticks >= 1, "-ticks must be 1 or more"},
		{o.players >= 0 && o.players <= 1000, "-players must be from 0 to 1000"},
		{o.players > 0 || !o.headless || o.listen != "", "-headless needs -players of 1 or more"},
		{o.entities >= 0 && o.entities <= 1_000_000, "-entities must be from 0 to 1000000"},
		{o.loss >= 0 && o.loss <= lag.MaxLoss, "-loss must be from 0 to 0.9"},
		{o.latency >= 0 && o.latency <= lag.MaxRoundTrip, "-latency must be from 0 to 1s"},
		{o.profile == "" || profiles[o.profile] != nil, "-profile must be cpu or mem"},
		{o.transport == "mem" || o.transport == "ws" || o.transport == "quic", "-transport must be mem, ws or quic"},
		{isLoopback(o.http), "-http must be a loopback address such as 127.0.0.1:8080, since the page shows what players may not know"},
		{o.listen == "" || o.connect == "", "-listen and -connect are for two processes: give one to each"},
		{o.transport != "mem" || o.listen+o.connect == "", "-listen and -connect need -transport ws or quic"},
		{(o.cert != "") == (o.connect != "" && o.transport == "quic"), "-cert and -connect over quic need each other: -listen prints the hash"},
		{o.workers >= 0 && o.workers <= regionsASide*regionsASide, "-workers must be from 0 to 16"},
		{o.role == "" || o.role == "worker" || o.role == "gateway" || o.role == "nats", "-role must be worker, gateway or nats"},
		{(o.nats != "") == (o.role == "worker" || o.role == "gateway"), "-nats and -role worker or gateway need each other: -role nats prints a URL"},
		{o.role == "" || o.workers == 0, "-workers is a whole cluster, and -role one node: give one of them"},
		{o.role == "" && o.workers == 0 || o.connect == "", "-connect runs only bots, so it takes neither -workers nor -role"},
		{!o.headless || o.role == "" && (o.workers == 0 || o.listen == ""), "-headless checks a cluster only with -workers and without -listen"},
		{o.record == "" || o.connect+o.role+o.replay == "" && o.workers == 0, "-record needs a single server, so it takes none of -connect, -workers, -role and -replay"},
		{o.replay == "" || o.listen+o.connect+o.role == "" && o.workers == 0, "-replay runs no server, so it takes none of -listen, -connect, -workers and -role"},
	} {
		if !rule.holds {
			return errors.New(rule.complaint)
		}
	}
	return nil
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}
