package sightline

import (
	"time"

	"github.com/sightline/sightline/internal/server/host"
)

// Stats describes a server as of its last tick.
type Stats struct {
	Tick uint64
	// Total is the time that all ticks took. [Server.LastTick] has that of the last.
	Total Phases
	// Pairs is the sum, over all players, of the entities that each receives.
	Pairs int
	// Handshakes counts the accepted connections that are not yet players.
	Handshakes int
	Traffic
	Players []PlayerStats
	// Components has the bytes of each replicated type. They are estimated from a sample of the frames,
	// unless the server has the option [CountEveryFrame].
	Components []ComponentStats
}

// Traffic counts bytes and connections from the server's start.
//
//	type Traffic struct {
//		BytesSent, BytesReceived uint64
//		Joins, Resumes           uint64
//		// Closed counts the connections that have ended, by reason. A broken link counts as TimedOut.
//		Closed map[transport.Code]uint64
//	}
type Traffic = host.Totals

// ComponentStats describes one replicated type.
//
//	type ComponentStats struct {
//		Name string
//		// BytesSent counts its values in all frames so far, without the ids and headers around them.
//		BytesSent uint64
//	}
type ComponentStats = host.ComponentStats

// PlayerStats describes one player's connection.
//
//	type PlayerStats struct {
//		Player    PlayerID
//		Connected bool
//		// BytesSent and BytesReceived count what passed through the transport.
//		BytesSent, BytesReceived uint64
//		// RoundTrip is a running mean of the time from a frame to its ack. It is measured in whole ticks.
//		RoundTrip time.Duration
//		// Loss is the share of recent packets that did not reach the client.
//		Loss float64
//		// Entities counts what the player receives, and Backlog those of them with changes that are unsent or unacked.
//		Entities, Backlog int
//		// FullFrames counts the frames that had no room for every change. After any other frame, the client has exactly
//		// the state of that tick, except for what SlowBeyond delays.
//		FullFrames uint64
//		// InputsLost counts the inputs that the server had to skip. InputsRefused counts those that were too far ahead,
//		// or for an entity that the player does not own.
//		InputsLost, InputsRefused uint64
//	}
type PlayerStats = host.PlayerStats

// Stats describes the server as of its last tick. Its cost grows with the number of players. From another goroutine, call
// it inside [Server.Do].
func (s *Server) Stats() Stats {
	stats := Stats{Tick: s.engine.Snap.Tick, Total: s.phases.total, Pairs: s.engine.Viewers.Pairs()}
	stats.Players, stats.Handshakes = s.engine.Host.Stats()
	stats.Traffic, stats.Components = s.engine.Host.Totals(), s.engine.Host.Components()
	return stats
}

// ClientStats has a client's counts so far.
type ClientStats struct {
	// ServerTick is that of the newest frame applied.
	ServerTick                       uint64
	Frames, BytesReceived, BytesSent uint64
	// Confirmed and Dropped count predicted spawns, and Rollbacks the predictions that the server corrected.
	Confirmed, Dropped, Rollbacks uint64
	// RoundTrip is the recent mean. A client with no systems or inputs that does not draw has only that of its handshake.
	RoundTrip time.Duration
	// DrawDelay is how far [Client.DrawnTick] is behind ServerTick, or 0 for a game that does not draw.
	DrawDelay time.Duration
	// Loss is the share of the server's recent packets that never came, from 0 to 1.
	Loss float64
}

// Stats is cheap enough to call in every update.
func (c *Client) Stats() ClientStats {
	g := c.guest
	return ClientStats{
		g.Mirror.Tick(), g.Frames, g.BytesReceived, g.BytesSent, g.Pending.Confirmations, g.Pending.Drops, g.Predictor.Rollbacks,
		c.duration(g.RoundTrip()), c.duration(g.Drawer.Delay()), g.Loss(),
	}
}

func (c *Client) duration(ticks float64) time.Duration {
	return time.Duration(ticks * float64(time.Second) / float64(c.TickRate()))
}
