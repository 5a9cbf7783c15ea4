package moment

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/engine"
)

// Patience is how long a server may go without a tick before the inspector says so.
const Patience = time.Second

// ErrNotKept is for a moment that has left its shelf.
var ErrNotKept = errors.New("that moment is no longer kept")

var errNoTick = errors.New("it is not ticking")

// A request goes to a node's Desk. Without a Question it has a moment taken at Tick.
type request struct {
	Key      Key
	Tick     uint64
	Purpose  Purpose
	Question *Question
	Hold     uint64 // the number of the last moment to hold, or 0
}

type response struct {
	Picture *Picture
	Work    time.Duration
	Error   string
}

// Desk keeps the moments of a cluster's node, and answers for them to an inspector on any node.
type Desk struct {
	server *sightline.Server
	camera *Camera
	shelf  Shelf[*Moment]
	// ordered is set until the node has ticked, so one that has stopped collects no queue of orders.
	ordered atomic.Bool
}

// NewDesk does nothing to the server.
func NewDesk(server *sightline.Server) *Desk {
	return &Desk{server: server, camera: NewCamera(server)}
}

// Answer takes what a Remote sent, on any goroutine but the one that ticks.
func (d *Desk) Answer(question []byte) []byte {
	var asked request
	var answer response
	err := gob.NewDecoder(bytes.NewReader(question)).Decode(&asked)
	switch {
	case err != nil:
	case asked.Question == nil:
		answer.Work, err = d.take(asked)
	default:
		answer.Picture, err = d.look(asked)
	}
	if err != nil {
		answer.Error = err.Error()
	}
	return encode(answer)
}

func (d *Desk) take(asked request) (time.Duration, error) {
	if d.ordered.Swap(true) {
		return 0, errNoTick
	}
	taken := make(chan *Moment, 1)
	d.server.Do(func() {
		latest := d.server.Now() + uint64(d.server.TickRate())
		d.camera.Order(min(asked.Tick, latest), asked.Purpose, func(m *Moment) {
			d.ordered.Store(false)
			taken <- m
		})
	})
	select {
	case m := <-taken:
		d.shelf.Put(asked.Key, m, m.Size())
		return m.Work, nil
	case <-time.After(LongestTake):
		return 0, errNoTick
	}
}

// LongestTake is how long a node may need to reach the tick of a moment.
const LongestTake = 3 * Patience

func (d *Desk) look(asked request) (*Picture, error) {
	d.shelf.Hold(Key{asked.Key.Run, asked.Hold})
	m, kept := d.shelf.Get(asked.Key)
	if !kept {
		return nil, ErrNotKept
	}
	return m.Look(context.Background(), *asked.Question)
}

func encode[T request | response](message T) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(message) // gob can encode both types, and a buffer never fails
	return data.Bytes()
}

// Remote is a moment at a node's Desk.
type Remote struct {
	Cluster engine.Cluster
	Node    uint64
	Key     Key
	// Hold, if it is not 0, has each look keep the moments up to that number.
	Hold uint64
}

// Take has the node take the moment at a tick, and returns the time that this took from the tick.
func (r Remote) Take(ctx context.Context, tick uint64, purpose Purpose) (time.Duration, error) {
	answer, err := r.ask(ctx, request{Key: r.Key, Tick: tick, Purpose: purpose})
	return answer.Work, err
}

// Look asks the node.
func (r Remote) Look(ctx context.Context, q Question) (*Picture, error) {
	answer, err := r.ask(ctx, request{Key: r.Key, Question: &q, Hold: r.Hold})
	if err == nil && answer.Picture == nil {
		err = errors.New("its answer is empty")
	}
	return answer.Picture, err
}

func (r Remote) ask(ctx context.Context, asked request) (answer response, err error) {
	ctx, cancel := context.WithTimeout(ctx, LongestTake+Patience)
	defer cancel()
	data, err := r.Cluster.Ask(ctx, r.Node, encode(asked))
	if err != nil {
		return answer, fmt.Errorf("it does not answer: %w", err)
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&answer); err != nil {
		return answer, fmt.Errorf("its answer cannot be read: %w", err)
	}
	if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}
