package flat

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/client/film"
	"github.com/sightline/sightline/internal/client/guest"
	"github.com/sightline/sightline/internal/codec"
)

func (l *Library) open(callback Callback, encoded []byte) (_ *client, err error) {
	if l.broken != nil {
		return nil, l.broken
	}
	// The manifest comes first in every version, so bindings for another are refused before their options are misread.
	manifest := (&codec.Reader{Rest: encoded}).Blob()
	if err := l.Game.Check(string(manifest)); err != nil {
		return nil, fail("stale", "%v", err)
	}
	options, err := codec.Unmarshal[Options](encoded, nil)
	if err != nil {
		return nil, wrongArgument("the options: %v", err)
	}
	c := &client{callback: callback, listening: map[subscription]bool{}}
	c.inUse.Lock()
	defer c.inUse.Unlock()
	if err := l.connect(c, options); err != nil {
		return nil, wrongArgument("%v", err)
	}
	ready := false
	defer func() {
		if !ready {
			c.Close()
		}
	}()
	c.guest = guest.Of(c.Client)
	for _, t := range l.Game.Types {
		bound := boundType{Type: t, name: l.Game.Name(t), column: c.guest.Schema.Column(t.Codec.Type())}
		if t.Is(description.Component) {
			bound.id, bound.drawn = arche.TypeID(c.World, t.Codec.Type()), bound.column.New()
		}
		c.types = append(c.types, bound)
	}
	if l.setUp != nil {
		err = l.setUp(c.Client)
	}
	ready = err == nil
	return c, err
}

// connect is the one place that chooses where a client's frames come from.
func (l *Library) connect(c *client, options Options) error {
	list, err := options.list()
	if err != nil {
		return err
	}
	list = append(list, sightline.OnFault(func(fault error) { c.signal(SignalFault, NoType, sightline.Entity{}, appendFailure(nil, fault)) }))
	if bytes.HasPrefix(options.Replay, []byte(replayMagic)) {
		if OpenReplay == nil {
			return errors.New("to play a recording, the client's main must import package bindings/replays")
		}
		c.Client, c.playback, err = OpenReplay(options.Replay, l.schema, list)
		return err
	}
	if len(options.Replay) > 0 {
		player, err := film.Open(options.Replay)
		if err == nil {
			c.Client, err = sightline.NewClient(sightline.NewWorld(), l.schema, player, list...)
		}
		return err
	}
	if options.URL == "" {
		c.link = &link{callback: c.callback}
		c.Client, err = sightline.NewClient(sightline.NewWorld(), l.schema, c.link, list...)
		return err
	}
	dialer, err := l.dial(options.URL, options.TrustHash)
	if err != nil {
		return err
	}
	c.Client, err = sightline.Dial(sightline.NewWorld(), l.schema, dialer, list...)
	return err
}

func (o *Options) list() ([]sightline.ClientOption, error) {
	list := []sightline.ClientOption{sightline.Credential(o.Credential)}
	if size := len(sightline.Token{}); len(o.Token) == size {
		list = append(list, sightline.Resume(sightline.Token(o.Token)))
	} else if len(o.Token) > 0 {
		return nil, fmt.Errorf("a token has %d bytes, not %d", size, len(o.Token))
	}
	if o.InputMargin != nil {
		list = append(list, sightline.InputMargin(int(*o.InputMargin)))
	}
	if o.PendingExpiry != nil {
		list = append(list, sightline.PendingExpiry(int(*o.PendingExpiry)))
	}
	if o.TeleportSpeed != nil {
		list = append(list, sightline.TeleportSpeed(*o.TeleportSpeed))
	}
	if o.Timeout != nil {
		list = append(list, sightline.Timeout(duration(*o.Timeout)))
	}
	if o.Grace != nil {
		list = append(list, sightline.Grace(duration(*o.Grace)))
	}
	if o.FadeTime != nil {
		list = append(list, sightline.FadeTime(duration(*o.FadeTime)))
	}
	return list, nil
}

// duration takes anything over a year for a year, and what is negative or NaN for a time that every option refuses.
func duration(seconds float64) time.Duration {
	const year = 365 * 24 * 60 * 60
	if seconds >= 0 {
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	return -time.Second
}
