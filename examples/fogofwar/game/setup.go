package game

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// ServerOptions are those that the rules count on.
func ServerOptions() []sightline.ServerOption {
	return []sightline.ServerOption{sightline.TickRate(TickRate), sightline.DefaultScope(sightline.ScopeSight)}
}

// Setup gives a server the town's walls and the rules. It spawns nothing: see [Populate].
func Setup(server *sightline.Server, town Town) error {
	if err := town.RaiseWalls(server.Walls); err != nil {
		return err
	}
	server.OnJoin(func(player sightline.PlayerID, _ string) { Join(server.Sim, town, player) })
	server.OnLeave(func(player sightline.PlayerID) { leave(server.Sim, player) })
	sightline.OnCommand(server, func(player sightline.PlayerID, c Use) { use(server.Sim, player, c) })
	sightline.OnCommand(server, func(player sightline.PlayerID, _ FireFlare) { fireFlare(server.Sim, player) })

	// What one entity does to another is told to it, since in a cluster another worker may simulate that one.
	sightline.OnTell(server, func(door sightline.Entity, s swing) { swingDoor(server.Sim, door, s) })
	sightline.OnTell(server, func(crate sightline.Entity, r rummage) { useCrate(server.Sim, crate, r) })
	sightline.OnTell(server, func(hero sightline.Entity, items []Item) { pocket(server.Sim, hero, items) })
	sightline.OnTell(server, func(base sightline.Entity, _ gem) { sightline.Get[Base](server, base).Gems++ })

	server.AddSystem(shutDoors)
	addSharedSystems(server.AddSystem)
	server.AddSystem(driveTrucks)
	server.AddSystem(func(sim *sightline.Sim) { roam(sim, town) })
	server.AddSystem(explode)
	server.AddSystem(rebuildTowers)
	server.AddSystem(tendCrates)
	server.AddSystem(bankGems)
	server.AddSystem(func(sim *sightline.Sim) { startMatch(sim, town) })

	// These come last, so that they judge by where everything ends the tick.
	server.AddSystem(func(sim *sightline.Sim) { lurk(sim, town) })
	server.AddSystem(burnFlares)
	server.AddSystem(judgeCover)

	return sightline.SetRule[Loot](server, hasOpened(server.Sim), audience.Reach(LootReach), audience.Refresh(0))
}

// SetupClient has a client predict its own hero and bombs. controls is asked once per tick.
func SetupClient(client *sightline.Client, controls func(hero sightline.Entity) Controls) {
	addSharedSystems(client.AddSystem)
	sightline.ProvideInput(client, func(e sightline.Entity) (Controls, bool) {
		if sightline.Get[Hero](client, e) == nil {
			return Controls{}, false
		}
		return controls(e), true
	})
}

// addSharedSystems adds what both sides run.
func addSharedSystems(add func(func(*sightline.Sim))) {
	shut := doorways{}
	add(shut.followDoors)
	add(shut.walk)
	add(plantBombs)
	add(clearBombs)
}

// must is for the errors that only a mistake in these rules can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
