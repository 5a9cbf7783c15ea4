// Command load runs a server at 30 Hz, and clients in a second process, on the loopback interface. Clients leave, drop,
// resume and vanish, and check what they hold against what the rules give. docs/networking.md explains the columns.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"
)

const (
	maxClients  = 5000
	maxDuration = time.Hour
	// botsVariable marks the second process.
	botsVariable = "SIGHTLINE_LOAD_BOTS"
)

// plan is what both processes know of a run.
type plan struct {
	Transports      []string
	Clients, Churn  int
	Duration, Every time.Duration
	// Ports are by transport, and Hash is that of the server's certificate.
	Ports []int
	Hash  string
}

func main() {
	var err error
	if os.Getenv(botsVariable) != "" {
		err = runBots(os.Stdin, os.Stdout)
	} else if p, flagErr := readFlags(os.Args[1:]); flagErr != nil {
		err = flagErr
	} else {
		err = runServer(p, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func readFlags(arguments []string) (p plan, err error) {
	flags := flag.NewFlagSet("load", flag.ExitOnError)
	names := flags.String("transports", "ws,wss,quic,webtransport", "the transports among which the clients are shared")
	flags.IntVar(&p.Clients, "clients", 400, "the clients in all")
	flags.IntVar(&p.Churn, "churn", 10, "how many clients a second leave, drop or vanish")
	flags.DurationVar(&p.Duration, "for", 20*time.Second, "how long to measure, once all clients have joined")
	flags.DurationVar(&p.Every, "every", 5*time.Second, "the time between two lines of the report")
	if err := flags.Parse(arguments); err != nil {
		return p, err
	}
	p.Transports = strings.Split(*names, ",")
	switch {
	case p.Clients < 1 || p.Clients > maxClients || p.Churn < 0 || p.Churn > p.Clients:
		return p, fmt.Errorf("-clients must be from 1 to %d, and -churn from 0 to -clients", maxClients)
	case p.Every < time.Second || p.Duration < p.Every || p.Duration > maxDuration:
		return p, errors.New("-every must be at least 1s, and -for from -every to 1h")
	}
	return p, nil
}
