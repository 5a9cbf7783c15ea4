package main

import (
	"encoding/json"
	"log"

	"github.com/sightline/sightline"
)

const (
	town         = 0 // the layer that is no dungeon
	sightRadius  = 25
	startingGold = 100
	gemsInAChest = 3
)

// A game is all that one server and a cluster have in common.
type game struct {
	schema  *sightline.Schema
	options []sightline.ServerOption
	setUp   func(*sightline.Server) error
}

func newGame() game {
	return game{newSchema(), []sightline.ServerOption{
		sightline.Admit(admit),
		sightline.Persistent(),
		sightline.AdmitOlderClients(),
		sightline.DefaultScope(sightline.ScopeSight),
	}, setUp}
}

// The rules keep all their state in entities, so that it is saved, and goes from worker to worker.
type rules struct{ *sightline.Server }

func setUp(server *sightline.Server) error {
	r := rules{server}
	server.OnJoin(r.join)
	sightline.OnCommand(server, r.delve)
	sightline.OnCommand(server, r.loot)
	sightline.OnCommand(server, r.sell)
	sightline.OnCommand(server, r.buy)
	return nil
}

func (r rules) join(player sightline.PlayerID, _ string) {
	if !r.Pawn(player).IsZero() {
		return // the world has kept their hero
	}
	var newcomer account
	if err := json.Unmarshal(r.JoinData(player), &newcomer); err != nil {
		r.RemovePlayer(player, "your account could not be read")
		return
	}
	hero := r.Spawn(nil)
	_ = sightline.StoreOf[Hero](r).Set(hero, Hero{newcomer.Name}) // the entity is alive, and this server's own
	sightline.Set(r, hero, Bag{Gold: startingGold})
	sightline.Set(r, hero, newcomer.Home)
	sightline.Set(r, hero, sightline.Sight{Radius: sightRadius})
	sightline.Set(r, hero, sightline.Owner{Player: player})
	r.SetPawn(player, hero)
}

// delve makes an instance: a layer of its own, which nobody on another can see into.
func (r rules) delve(from sightline.PlayerID, _ Delve) {
	hero := r.Pawn(from)
	if _, layer, placed := r.Place(hero); !placed || layer != town {
		return
	}
	dungeon, err := r.NewLayer()
	if err != nil {
		log.Print(err)
		return
	}
	chest := r.Spawn(nil)
	sightline.Set(r, chest, Chest{gemsInAChest})
	sightline.Set(r, chest, *sightline.Get[sightline.Position](r, hero))
	sightline.Set(r, chest, sightline.Layer{ID: dungeon})
	sightline.Set(r, hero, sightline.Layer{ID: dungeon})
}

func (r rules) loot(from sightline.PlayerID, loot Loot) {
	hero, chest := r.Pawn(from), sightline.Get[Chest](r, loot.Chest)
	if chest == nil { // it is also nil for one that the sender cannot see
		return
	}
	sightline.Get[Bag](r, hero).Gems += chest.Gems
	r.Despawn(loot.Chest)
	sightline.Set(r, hero, sightline.Layer{ID: town})
}

func (r rules) sell(from sightline.PlayerID, sell Sell) {
	hero, offer := r.Pawn(from), sell.Offer
	if offer.Price >= 0 && offer.Gems > 0 && offer.Gems <= sightline.Get[Bag](r, hero).Gems {
		sightline.Set(r, hero, offer)
	}
}

// buy changes two heroes together. On a cluster, a command's handler may write to the sender's pawn and to each entity
// that the command names, so a border between them makes no difference.
func (r rules) buy(from sightline.PlayerID, buy Buy) {
	offer := sightline.Get[Offer](r, buy.Seller)
	buyer, seller := sightline.Get[Bag](r, r.Pawn(from)), sightline.Get[Bag](r, buy.Seller)
	if offer == nil || *offer != buy.Offer || buyer.Gold < offer.Price {
		return
	}
	buyer.Gold -= offer.Price
	seller.Gold += offer.Price
	seller.Gems -= offer.Gems
	buyer.Gems += offer.Gems
	sightline.Remove[Offer](r, buy.Seller)
}
