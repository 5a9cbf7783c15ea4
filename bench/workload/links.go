package workload

import "github.com/sightline/sightline/transport"

// Links gives the faults on the way to and from a player, by number.
type Links func(player int) (toClient, toServer transport.Faults)

// Perfect links deliver each frame, and its ack, before the next tick.
func Perfect(int) (toClient, toServer transport.Faults) { return }

// Far links have a round trip of 2 to 10 ticks, and lose nothing.
func Far(player int) (toClient, toServer transport.Faults) {
	roundTrip := 2 + player%9
	return transport.Faults{Delay: roundTrip / 2}, transport.Faults{Delay: roundTrip - roundTrip/2}
}

// Lossy links are far links that lose 5% of their packets each way.
func Lossy(player int) (toClient, toServer transport.Faults) {
	toClient, toServer = Far(player)
	toClient.Loss, toServer.Loss = 0.05, 0.05
	return toClient, toServer
}
