package session

// The limits on a client's packets.
const (
	// PacketsPerTick is the steady rate that a server allows.
	PacketsPerTick = 32
	// PacketBurst is how many past that rate end the connection.
	PacketBurst = 1024
	// OwnPacketsPerTick is the steady rate that this library's client keeps to.
	OwnPacketsPerTick = PacketsPerTick / 2
)
