package moment

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/sightline/sightline"
)

// counts are a server's totals at a moment.
type counts struct {
	sightline.Stats
	at           time.Time
	spent, busy  time.Duration
	betweenNodes uint64
}

// Load is what a server did in the ticks since its last moment.
type Load struct {
	Tick uint64
	// Ticks is 0 if there was no recent moment to count from.
	Ticks uint64
	Pairs int
	// Seconds is how long those ticks lasted, and Busy how much of that the server worked.
	Seconds, Busy float64
	// Phases are in seconds.
	Phases []Part
	// Bytes went to players, and NodeBytes to other nodes. Components, Events and Entities are parts of Bytes, and the
	// last has only the largest.
	Bytes, NodeBytes             float64
	Components, Events, Entities []Part
}

// Part is a named share of a whole.
type Part struct {
	Name   string
	Amount float64
}

// maxEntityParts is how many entities a Load names.
const maxEntityParts = 24

// counted reports that the last moment is recent: the meter stops soon after one.
func (m *Moment) counted() bool { return m.before.Tick != 0 && m.readings != nil }

func (m *Moment) load() (Load, map[Name]float64) {
	now, before := &m.now, &m.before
	load := Load{Tick: now.Tick, Pairs: now.Pairs}
	if !m.counted() {
		return load, nil
	}
	load.Ticks, load.Seconds = now.Tick-before.Tick, now.at.Sub(before.at).Seconds()
	load.Bytes, load.NodeBytes = float64(now.BytesSent-before.BytesSent), float64(now.betweenNodes-before.betweenNodes)
	load.Busy = max(now.Total.Sum()-before.Total.Sum(), now.busy-before.busy).Seconds()
	own := now.spent - before.spent // it is spent in the last phase
	load.Phases = []Part{
		{"receive", (now.Total.Receive - before.Total.Receive).Seconds()},
		{"simulate", (now.Total.Simulate - before.Total.Simulate).Seconds()},
		{"commit", (now.Total.Commit - before.Total.Commit).Seconds()},
		{"serialize", max(now.Total.Serialize-before.Total.Serialize-own, 0).Seconds()},
		{"inspector", own.Seconds()},
	}
	entities := m.shareBytes(&load)
	largest := slices.SortedFunc(maps.Keys(entities), func(a, b Name) int { return cmp.Compare(entities[b], entities[a]) })
	for _, name := range largest[:min(len(largest), maxEntityParts)] {
		load.Entities = append(load.Entities, Part{strconv.FormatUint(uint64(name), 10), entities[name]})
	}
	return load, entities
}

// shareBytes divides the exact total as the measured frames were divided, so the parts never pass it.
func (m *Moment) shareBytes(load *Load) (entities map[Name]float64) {
	columns, events := make([]uint64, len(m.now.Components)), make([]uint64, len(m.snap.Schema.Events))
	var frames, parts uint64
	for _, reading := range m.readings {
		frames += reading.Frames
		parts += addInto(columns, reading.Columns) + addInto(events, reading.Events)
	}
	bytesPerBit := load.Bytes / float64(max(frames, parts, 1))
	for i, bits := range columns {
		load.Components = append(load.Components, Part{m.now.Components[i].Name, bytesPerBit * float64(bits)})
	}
	for i, bits := range events {
		load.Events = append(load.Events, Part{m.snap.Schema.Events[i].Name, bytesPerBit * float64(bits)})
	}
	entities = map[Name]float64{}
	for _, reading := range m.readings {
		for e, bits := range reading.Entities {
			if name := m.nameOf(e); name != 0 {
				entities[name] += bytesPerBit * float64(bits)
			}
		}
	}
	return entities
}

func addInto(sums, amounts []uint64) (total uint64) {
	for i, amount := range amounts {
		sums[i] += amount
		total += amount
	}
	return total
}

func (m *Moment) players() (players []Player) {
	now, before := byPlayer(m.now.Players), byPlayer(m.before.Players)
	for _, p := range m.served {
		stats := now[p.ID]
		player := Player{
			ID: p.ID, Team: p.Team, Connected: stats.Connected, Entities: len(m.frozen.Viewer(p.Player).AppendHeld(nil)),
			RoundTrip: stats.RoundTrip.Seconds(), Loss: stats.Loss,
		}
		if m.counted() {
			player.Bytes = float64(stats.BytesSent - min(before[p.ID].BytesSent, stats.BytesSent))
		}
		players = append(players, player)
	}
	return players
}

func byPlayer(list []sightline.PlayerStats) map[sightline.PlayerID]sightline.PlayerStats {
	found := make(map[sightline.PlayerID]sightline.PlayerStats, len(list))
	for _, stats := range list {
		found[stats.Player] = stats
	}
	return found
}
