// Package game is the shooter's types and rules. The server, the browser and the C# bot all run this package.
package game

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// TickRate is in ticks a second. Distances are in metres, and angles in radians from X towards Y.
const TickRate = 60

// The teams.
const (
	Red sightline.TeamID = 1 + iota
	Blue
)

// Components.
type (
	// Transform is where a soldier or a rocket is, and which way it points.
	Transform struct {
		X, Y   float32
		Facing float32 `sightline:"angle=radians,precision=0.2"`
	}

	// Soldier is what a player controls. Only the server changes it.
	Soldier struct {
		Team   sightline.TeamID
		Health uint8
	}

	// Rifle is sent to all who see the soldier, so that they can draw its shots.
	Rifle struct {
		Wait Countdown
		// Reach is how far the last shot went.
		Reach float32 `sightline:"step=0.1,discrete"`
	}

	// Launcher is sent only to its owner: an enemy does not know whether a rocket is ready.
	Launcher struct{ Wait Countdown }

	// Rocket flies until it meets a wall or an enemy, and then stays for a moment as a blast.
	Rocket struct {
		Team sightline.TeamID
		// Blast is zero in flight.
		Blast Countdown
	}
)

// Countdown has Left of Total ticks to go. The total is sent, so that the page needs none of the rules' numbers.
type Countdown struct{ Left, Total uint8 }

func (c *Countdown) start(ticks uint8) { c.Left, c.Total = ticks, ticks }

// step reports whether the time is up.
func (c *Countdown) step() bool {
	if c.Left > 0 {
		c.Left--
	}
	return c.Left == 0
}

// Stored values, which may hold strings and slices.
type (
	// Name is on each soldier.
	Name struct{ Text string }

	// Arena is the map, for drawing: a row of text for each metre, with # for a wall.
	Arena struct{ Rows []string }

	// Scoreboard is a match's state of play.
	Scoreboard struct {
		Red, Blue, Goal int32
		// Winner is 0 until a team reaches the goal.
		Winner sightline.TeamID
		Lines  []Line
	}

	// Line is one player on the scoreboard.
	Line struct {
		Player        sightline.PlayerID
		Name          string
		Team          sightline.TeamID
		Bot           bool
		Kills, Deaths int32
	}

	// KillCam is a film of a player's last seconds. Only they receive it.
	KillCam struct{ Film []byte }

	// Lobby lists the open matches.
	Lobby struct{ Matches []Listing }

	// Listing is one match in the lobby.
	Listing struct {
		Name          string
		People, Seats int32
	}
)

// Controls is the input: what a player holds down in one tick.
type Controls struct {
	MoveX, MoveY float32 `sightline:"min=-1,max=1,step=0.05"`
	Aim          float32 `sightline:"angle=radians,precision=0.2"`
	Fire, Launch bool
}

// Commands.
type (
	// Join asks the lobby for a seat in a match.
	Join struct {
		Match string `sightline:"maxlen=32"`
	}

	// Leave goes back to the lobby.
	Leave struct{}
)

// Events.
type (
	// Hurt tells a player the direction of a hit, though the attacker may be hidden.
	Hurt struct {
		From float32 `sightline:"angle=radians,precision=10"`
	}

	// Landed tells a player that the server has counted their hit.
	Landed struct{ Damage uint8 }

	// Killed goes to everyone. It says who, and not where.
	Killed struct {
		Killer, Victim sightline.PlayerID
		ByRocket       bool
	}
)

// Schema says what is sent, and to whom. The lobby and the matches share it.
func Schema() *sightline.Schema {
	schema, _ := newSchema()
	return schema
}

var _, rocketPrefab = newSchema()

func newSchema() (schema *sightline.Schema, rocket sightline.PrefabID) {
	schema = sightline.NewSchema(sightline.Transform[Transform]("X", "Y", ""), sightline.Precision(0.01))
	sightline.Replicate[Soldier](schema, sightline.Unpredicted)
	sightline.Replicate[Rifle](schema)
	sightline.Replicate[Launcher](schema, audience.Owner)
	sightline.Replicate[Rocket](schema)
	sightline.Replicate[sightline.Sight](schema, audience.Team) // for drawing the fog
	sightline.ReplicateStored[Name](schema, sightline.Unpredicted)
	sightline.ReplicateStored[Arena](schema)
	sightline.ReplicateStored[Scoreboard](schema)
	sightline.ReplicateStored[KillCam](schema, audience.Owner)
	sightline.ReplicateStored[Lobby](schema)
	sightline.RegisterInput[Controls](schema)
	sightline.RegisterCommand[Join](schema)
	sightline.RegisterCommand[Leave](schema)
	sightline.RegisterEvent[Hurt](schema)
	sightline.RegisterEvent[Landed](schema)
	sightline.RegisterEvent[Killed](schema)
	return schema, schema.Prefab("rocket")
}
