package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// playADay has the poorer of two heroes fetch gems from a dungeon, and sell two of them to the richer.
func playADay(p *party, out io.Writer) error {
	defer p.logOut()
	_, err := p.logIn("eve")
	var refusal *transport.Closed
	if !errors.As(err, &refusal) {
		return errors.Join(errors.New("eve was not refused"), err)
	}
	fmt.Fprintln(out, "  eve is refused:", refusal.Reason)

	seller, err := p.logIn("ann")
	if err != nil {
		return err
	}
	buyer, err := p.logIn("bob")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "  ann and bob log in: %v, %v\n", seller, buyer)
	if seller.bag().Gold > buyer.bag().Gold {
		seller, buyer = buyer, seller
	}
	if err := delve(p, seller, buyer, out); err != nil {
		return err
	}
	return trade(p, seller, buyer, Offer{Gems: 2, Price: 30}, out)
}

func delve(p *party, delver, onlooker *bot, out io.Writer) error {
	if err := act(p, delver, Delve{}, func() bool { return !delver.chest().IsZero() && !onlooker.sees(delver.name) }); err != nil {
		return err
	}
	fmt.Fprintf(out, "  %s enters a dungeon, and %s is no longer sent that hero\n", delver.name, onlooker.name)
	if err := act(p, delver, Loot{delver.chest()}, func() bool { return delver.chest().IsZero() && onlooker.sees(delver.name) }); err != nil {
		return err
	}
	fmt.Fprintf(out, "  %s loots its chest and is back in town: %v\n", delver.name, delver)
	return nil
}

func trade(p *party, seller, buyer *bot, offer Offer, out io.Writer) error {
	shown := func(to *bot) bool { return sightline.Get[Offer](to, to.hero(seller.name)) != nil }
	if err := act(p, seller, Sell{offer}, func() bool { return shown(buyer) && shown(seller) }); err != nil {
		return err
	}
	fmt.Fprintf(out, "  %s offers %d gems for %d gold\n", seller.name, offer.Gems, offer.Price)
	before := buyer.bag()
	if err := act(p, buyer, Buy{buyer.hero(seller.name), offer}, func() bool { return buyer.bag() != before && !shown(seller) }); err != nil {
		return err
	}
	fmt.Fprintf(out, "  %s buys them: %v, %v\n", buyer.name, seller, buyer)
	return nil
}
