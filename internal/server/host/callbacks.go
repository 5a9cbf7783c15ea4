package host

import "github.com/sightline/sightline/ecs"

// Callbacks are the game's.
type Callbacks struct {
	Joined       []func(player ecs.PlayerID, identity string)
	Introduced   []func(ecs.PlayerID)
	Resumed      []func(ecs.PlayerID)
	Disconnected []func(ecs.PlayerID, error)
	Left         []func(ecs.PlayerID)

	joining  ecs.PlayerID
	joinData []byte
}

// Join calls Joined. It stops once a callback has removed the player, so that no other hears of a join after the leave.
func (c *Callbacks) Join(player ecs.PlayerID, identity string, data []byte, present func() bool) {
	c.joining, c.joinData = player, data
	for i := 0; i < len(c.Joined) && present(); i++ {
		c.Joined[i](player, identity)
	}
	c.joining, c.joinData = 0, nil
}

// Introduce calls Introduced, for as long as the player is present.
func (c *Callbacks) Introduce(player ecs.PlayerID, present func() bool) {
	for i := 0; i < len(c.Introduced) && present(); i++ {
		c.Introduced[i](player)
	}
}

// JoinData is nil but for the player whose Join is under way.
func (c *Callbacks) JoinData(player ecs.PlayerID) []byte {
	if player != c.joining {
		return nil
	}
	return c.joinData
}
