// Command fogofwar is a small game that shows what Sightline does. With no flags it serves a page on which to play
// against bots. With -headless the bots play alone, flat out, and every client is checked. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/pkg/profile"
)

func main() {
	o, err := parseOptions(os.Args[1:], os.Stdout)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		exit(2, err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
	if err := run(ctx, o, os.Stdout, os.Stderr); errors.Is(err, errMismatches) {
		os.Exit(1) // the summary's last line has said it
	} else if err != nil {
		exit(1, err)
	}
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "fogofwar:", err)
	os.Exit(status)
}

// run goes on until it is done or ctx ends.
func run(ctx context.Context, o options, out, progress io.Writer) error {
	if o.profile != "" {
		defer profile.Start(profiles[o.profile], profile.ProfilePath("."), profile.NoShutdownHook).Stop()
	}
	if o.replay != "" {
		return runReplay(ctx, o, out, progress)
	}
	if o.headless && o.listen == "" && o.connect == "" {
		return runHeadless(ctx, o, out, progress)
	}
	return runLive(ctx, o, out, progress)
}

var profiles = map[string]func(*profile.Profile){"cpu": profile.CPUProfile, "mem": profile.MemProfile}
