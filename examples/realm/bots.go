package main

import (
	"context"
	"fmt"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport/ws"
)

// patience is how long the bots wait for any one thing.
const patience = 30 * time.Second

// A party is some bots, which one goroutine updates.
type party struct {
	ctx    context.Context
	url    string
	schema *sightline.Schema
	bots   []*bot
}

// A bot is an ordinary client, and knows only what it is sent.
type bot struct {
	*sightline.Client
	name string
	// ended is why the server ended its session.
	ended error
}

// logIn returns once the bot has its hero's bag, or has been turned away.
func (p *party) logIn(name string) (*bot, error) { return logInAndAwait[Bag](p, name) }

func logInAndAwait[T any](p *party, name string) (*bot, error) {
	client, err := sightline.Dial(sightline.NewWorld(), p.schema, ws.Dialer(p.url), sightline.Credential([]byte("ticket of "+name)))
	if err != nil {
		return nil, err
	}
	b := &bot{Client: client, name: name}
	p.bots = append(p.bots, b)
	answered := func() bool { return b.ended != nil || sightline.Get[T](b, b.Pawn(b.Player())) != nil }
	if err := p.await(name+" to log in", answered); err != nil {
		return nil, err
	}
	return b, b.ended
}

func (p *party) logOut() {
	for _, b := range p.bots {
		b.Close()
	}
}

// await updates the bots until something has happened.
func (p *party) await(what string, happened func() bool) error {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	for last := time.Now(); !happened(); {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
		case now := <-time.After(10 * time.Millisecond):
			for _, b := range p.bots {
				if b.ended == nil {
					b.ended = b.Advance(now.Sub(last))
				}
			}
			last = now
		}
	}
	return nil
}

// act sends a command, and waits for its effect.
func act[T any](p *party, b *bot, command T, happened func() bool) error {
	if err := sightline.Send(b.Client, command); err != nil {
		return err
	}
	return p.await(fmt.Sprintf("%s's %T", b.name, command), happened)
}

// hero returns the zero entity for one that the bot does not see.
func (b *bot) hero(name string) sightline.Entity {
	for e, hero := range sightline.StoreOf[Hero](b).All() {
		if hero.Name == name {
			return e
		}
	}
	return sightline.Entity{}
}

func (b *bot) sees(name string) bool { return !b.hero(name).IsZero() }

func (b *bot) chest() sightline.Entity {
	for e := range sightline.All[Chest](b) {
		return e
	}
	return sightline.Entity{}
}

func (b *bot) bag() Bag {
	if bag := sightline.Get[Bag](b, b.Pawn(b.Player())); bag != nil {
		return *bag
	}
	return Bag{}
}

func (b *bot) String() string {
	return fmt.Sprintf("%s has %d gold and %d gems", b.name, b.bag().Gold, b.bag().Gems)
}
