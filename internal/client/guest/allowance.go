package guest

import "github.com/sightline/sightline/internal/session"

// allowance keeps a client within the server's limit on packets, however fast it updates and however slowly the server
// ticks. It is earned by the server's ticks, as its packets tell of them. The zero value is full.
type allowance struct {
	spent  int
	newest uint64 // the server's tick
	// With nothing left, one packet goes after a wait that doubles, in case all that the server sent was lost.
	waited, patience uint64
}

// savedPackets is half of the server's burst, which leaves room for a farewell and for packets that the link repeats.
const savedPackets = session.PacketBurst / 2

func (a *allowance) earn(serverTick uint64) {
	if serverTick > a.newest {
		ticks := int(min(serverTick-a.newest, savedPackets))
		*a = allowance{spent: max(0, a.spent-ticks*session.OwnPacketsPerTick), newest: serverTick}
	}
}

// take reports whether a packet may be sent.
func (a *allowance) take() bool {
	if a.spent < savedPackets {
		a.spent++
		return true
	}
	a.waited++
	if a.waited <= a.patience {
		return false
	}
	a.waited, a.patience = 0, a.patience+a.patience/4+1
	return true
}
