package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/check"
	"github.com/sightline/sightline/examples/fogofwar/page"
	"github.com/sightline/sightline/replay"
)

// startRecording does nothing without -record. stop must be called once the ticks have ended.
func startRecording(o options, server *sightline.Server) (stop func() error, err error) {
	if o.record == "" {
		return func() error { return nil }, nil
	}
	file, err := os.OpenFile(o.record, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600) // it has every secret of the match
	if err != nil {
		return nil, err
	}
	recorder, err := replay.Record(server, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error { return errors.Join(recorder.Close(), file.Close()) }, nil
}

// runReplay shows a file on the page, or with -headless checks it.
func runReplay(ctx context.Context, o options, out, progress io.Writer) error {
	disk, err := os.Open(o.replay)
	if err != nil {
		return err
	}
	defer disk.Close()
	info, err := disk.Stat()
	if err != nil {
		return err
	}
	file, err := replay.Open(disk, info.Size())
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "ticks %d to %d, %d players, %d bytes\n", file.First(), file.Last(), len(file.Players()), info.Size())
	if !file.Complete() {
		fmt.Fprintln(out, "the file was cut short, and plays up to the cut")
	}
	if len(file.Players()) == 0 {
		return errors.New("nobody played in the replay")
	}
	if o.headless {
		return checkReplay(ctx, file, o.seed, out, progress)
	}
	listener, err := net.Listen("tcp", o.http)
	if err != nil {
		return fmt.Errorf("%w (choose another address with -http)", err)
	}
	defer serve(listener, page.Handler(ctx, page.Config{Replay: file}))()
	fmt.Fprintf(out, "Watch at http://%s (Ctrl-C stops)\n", listener.Addr())
	fmt.Fprintln(out, "Space pauses, left rewinds, right plays faster, and E shows the next player's view.")
	<-ctx.Done()
	return nil
}

func checkReplay(ctx context.Context, file *replay.File, seed uint64, out, progress io.Writer) error {
	checker, err := check.NewReplayChecker(file, seed)
	for due := everyTwoSeconds(); err == nil && !checker.Done() && ctx.Err() == nil; {
		err = checker.Step()
		if due() {
			fmt.Fprintf(progress, "%d frames, %d mismatches so far\n", checker.Whole, checker.Mismatches)
		}
	}
	if err == nil && checker.Done() {
		err = checker.Seek()
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "checked: %d random seeks\n", checker.Seeks)
	return printVerdict(out, checker.Checker)
}
