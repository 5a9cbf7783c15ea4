package sightline

import (
	"github.com/sightline/sightline/internal/faultlog"
	"github.com/sightline/sightline/internal/server/host"
)

// eventLog has the faults that the game does not handle itself, and the comings and goings of players.
type eventLog struct{ faultlog.Log }

func (l *eventLog) followSessions(s *Sim, c *host.Callbacks) {
	c.Joined = append(c.Joined, guarded2(s, func(player PlayerID, identity string) {
		l.To().Debug("sightline player joined", "player", player, "identity", identity)
	}))
	c.Disconnected = append(c.Disconnected, guarded2(s, func(player PlayerID, cause error) {
		l.To().Debug("sightline player disconnected", "player", player, "cause", cause)
	}))
	c.Resumed = append(c.Resumed, guarded1(s, func(player PlayerID) { l.To().Debug("sightline player resumed", "player", player) }))
	c.Left = append(c.Left, guarded1(s, func(player PlayerID) { l.To().Debug("sightline player left", "player", player) }))
}
