package replay

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/recording"
)

// MaxBacklog is the most bytes that may wait for a [Recorder]'s writer.
const MaxBacklog = 64 << 20

// A tap encodes a server's commits, until it fails or is stopped.
type tap struct {
	engine  *engine.Engine
	header  recording.Header
	encoder *recording.Encoder // nil once it has stopped
	// prompt has each tick end a block, which otherwise takes half a second. Any goroutine may set it.
	prompt atomic.Bool
}

func newTap(server *sightline.Server, emit func(recording.Block) error) (*tap, error) {
	if server == nil {
		return nil, errors.New("replay: the server is nil")
	}
	e := engine.Of(server)
	if e.Snap.BirthOf != nil {
		return nil, errors.New("replay: no node of a cluster has the whole world, so none can record it")
	}
	t := &tap{engine: e, header: recording.Header{TickRate: e.Host.TickRate, Schema: compat.Describe(e.Snap.Schema)}}
	source := recording.Source{Snap: e.Snap, Viewers: e.Viewers, Audiences: e.Audiences, Events: e.Events, Identity: e.Host.Identity}
	t.encoder = recording.NewEncoder(source, e.Host.TickRate, emit)
	return t, nil
}

// start has after called at the end of each tick, with the error that has stopped the tap, if any.
func (t *tap) start(after func(error)) {
	t.engine.AfterTicks(func() (done bool) {
		if t.encoder == nil {
			return true
		}
		err := t.encoder.Commit()
		if err == nil && t.prompt.Load() {
			err = t.encoder.Flush()
		}
		after(err)
		if err != nil {
			t.encoder = nil
			t.engine.Snap.Report(fmt.Errorf("replay: the recording has ended: %w", err))
		}
		return false
	})
}

// Recorder writes a match to a file.
type Recorder struct {
	tap   *tap
	spool *recording.Spool
}

// Record writes each tick that a server commits from now on. Call it on the goroutine that ticks.
//
// w is written from another goroutine, twice a second, so the match never waits for it. If it fails, or falls behind by
// [MaxBacklog], the recording ends, and [sightline.OnFault] and [Recorder.Close] say why.
func Record(server *sightline.Server, w io.Writer) (*Recorder, error) {
	return record(server, w, MaxBacklog)
}

func record(server *sightline.Server, w io.Writer, maxBacklog int) (*Recorder, error) {
	if w == nil {
		return nil, errors.New("replay: the writer is nil")
	}
	r := &Recorder{}
	t, err := newTap(server, func(b recording.Block) error { return r.spool.Add(b) })
	if err != nil {
		return nil, err
	}
	r.tap, r.spool = t, recording.NewSpool(w, maxBacklog)
	t.start(r.abortIf)
	r.abortIf(r.spool.Add(t.header.Block()))
	return r, nil
}

func (r *Recorder) abortIf(err error) {
	if err != nil {
		r.spool.Abort(err)
	}
}

// Stop ends the recording, and returns at once. Call it on the goroutine that ticks, or once the ticks have ended.
func (r *Recorder) Stop() {
	if r.tap.encoder != nil {
		r.abortIf(r.tap.encoder.End())
		r.tap.encoder = nil
	}
}

// Wait returns once a recording that was stopped is all written, or once it has failed. Any goroutine may call it.
// It does not close the writer.
func (r *Recorder) Wait() error {
	<-r.spool.Ended()
	if err := r.spool.Err(); err != nil {
		return fmt.Errorf("replay: the recording was cut short: %w", err)
	}
	return nil
}

// Close is Stop and then Wait.
func (r *Recorder) Close() error {
	r.Stop()
	return r.Wait()
}
