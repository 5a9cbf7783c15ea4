package modeltest

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// client is a real one, with what its callbacks have said.
type client struct {
	*sightline.Client
	*player
	game *game

	link    *transport.Link
	faults  transport.Faults
	metered bool
	// troubledAt is when the link was made, or when its last outage ends.
	troubledAt, dialedAt int
	// fullAt is the last tick whose frame was so large that it may have put something off.
	fullAt  int
	packets []sent
	// wasFull is by tick, and has the frames that the server counted as full.
	wasFull    map[int]bool
	fullFrames uint64

	told                map[entity]*copyOf
	checkedAt, polledAt int // frames
	latest              entity
	mail
}

// copyOf is one of the client's entities, going by callbacks alone.
type copyOf struct {
	label     label
	spawnedAt int
	// waited is set during the spawn of one that may have come in an earlier frame, and waited for the rest of its object.
	waited bool
	facts  [kindCount]fact
	bytes  [kindCount][]byte // of the shapes
}

func (c *client) start(conn transport.Conn, options ...sightline.ClientOption) {
	var err error
	c.Client, err = sightline.NewClient(newWorld(), c.game.schema, conn, append(options, sightline.OnFault(c.game.fault))...)
	require.NoError(c.game.t, err)
	c.told, c.latest, c.mail = map[entity]*copyOf{}, entity{}, mail{firstCommand: c.commands, commands: c.commands}
	if !c.isChecked() {
		return
	}
	c.game.registerShapes(c.World)
	c.OnSpawned(c.spawned)
	c.OnRemoved(c.removed)
	for k := range kindCount {
		if listen := c.game.kinds[k].listen; listen != nil {
			listen(c.Client, func(e entity) { c.changed(e, k) }, func(e entity) { c.cleared(e, k) })
		}
	}
	c.listenForEvents()
}

// isChecked is false for those who are sent the secrets, of which the model knows nothing.
func (c *client) isChecked() bool { return !c.game.blind && (c.game.secrets == nil || c.id == 1) }

// isPrompt reports that nothing can have been lost or put off, so that the client must be exact in every tick.
func (c *client) isPrompt() bool {
	return c.faults == transport.Faults{} && c.game.slowness == 0 && c.isCalm()
}

// isCalm reports that the link is no worse than far, and has room.
func (c *client) isCalm() bool {
	return c.faults == transport.Faults{Delay: c.faults.Delay} && !c.metered && c.game.tick > c.calmFrom()
}

func (c *client) calmFrom() int { return max(c.troubledAt, c.fullAt) + 10 + 4*c.faults.Delay }

func (c *client) frame() int { return int(c.Stats().ServerTick) }

func (c *client) failf(format string, args ...any) {
	c.game.t.Helper()
	c.game.failf("player %d (%+v, metered %v), frame %d: %s", c.id, c.faults, c.metered, c.frame(), fmt.Sprintf(format, args...))
}

func (c *client) update() {
	if c.game.tick == c.troubledAt {
		c.link.SetFaults(c.faults, c.faults)
	}
	c.sendCommand()
	if err := c.Update(); err != nil {
		c.failf("%v", err)
	}
	c.link.Advance()
	if !c.isChecked() {
		return
	}
	if c.isCalm() && c.frame() != c.game.tick-c.faults.Delay {
		c.failf("it did not apply the newest frame, on a link that loses nothing")
	}
	if c.frame() != c.checkedAt {
		c.checkedAt = c.frame()
		c.checkFrame()
	}
}

// checkFrame holds the client to one whole tick on any link, unless the server says that it put something off.
func (c *client) checkFrame() {
	c.poll()
	c.checkCallbacksToldAll()
	var err error
	switch {
	case c.game.roomy || c.isPrompt():
		err = c.differs(c.frame(), c.holds)
	case c.game.slowness == 0 && !c.wasFull[c.frame()]:
		err = c.differs(c.frame(), c.holdsButForLateParts)
	case c.game.slowness > 0 && c.isCalm():
		c.checkNothingIsOlderThan(2 * c.game.slowness)
	}
	if err != nil {
		c.failf("%v", err)
	}
}

// holdsButForLateParts allows for what may still be on its way after a full frame: the pieces of a large value, and a
// reference to an entity that was put off.
func (c *client) holdsButForLateParts(held *copyOf, k int, want fact) bool {
	if c.holds(held, k, want) {
		return true
	}
	want.Ref = 0
	return c.fullFrames > 0 && (c.game.kinds[k].chunked || held.facts[k] == want)
}

func (c *client) checkNothingIsOlderThan(ticks int) {
	for _, held := range c.told {
		for k, f := range held.facts {
			isCopy := func(was fact) bool { return was.Value == f.Value || c.holds(held, k, was) }
			if f.Present && !c.game.kinds[k].chunked && !c.everHad(held.label, k, c.frame()-ticks, isCopy) {
				c.failf("the %s of entity %d is more than %d ticks old", c.game.kinds[k].name, held.label, ticks)
			}
		}
	}
}

func (c *client) labelOf(e entity) label {
	if e.IsZero() {
		return 0
	}
	held := sightline.Get[Label](c, e)
	if held == nil {
		c.failf("it refers to entity %v, which is dead or has no label", e)
	}
	return held.N
}

func (c *client) read(e entity, k int) fact {
	if c.game.kinds[k].shape != nil {
		return c.readShape(e, k, c.told[e].oldest(c.frame()))
	}
	value, ref, present := c.game.kinds[k].read(c.Client, e)
	return fact{present, value, c.labelOf(ref)}
}

// checkWhole is what must hold whenever the game's code runs.
func (c *client) checkWhole(e entity) {
	for above := e; !above.IsZero(); above = c.Parent(above) {
		t := c.game.things[c.labelOf(above)]
		if c.labelOf(c.Root(above)) != t.root().label {
			c.failf("it holds entity %d without its root", t.label)
		}
	}
}

func (c *client) spawned(e entity) {
	c.checkWhole(e)
	held := &copyOf{label: c.labelOf(e), spawnedAt: c.frame()}
	want := c.at(c.frame(), held.label)
	if want == nil || c.told[e] != nil {
		c.failf("entity %d was spawned twice, or while the player does not receive it", held.label)
	}
	c.told[e], c.latest = held, e
	held.waited = c.fullFrames > 0 && c.isInLargerObject(e)
	defer func() { held.waited = false }()
	for k := range kindCount {
		c.learn(e, k)
		if !c.game.kinds[k].chunked && !held.waited && held.facts[k].Present != want.Facts[k].Present {
			c.failf("entity %d was spawned with %s %+v, not %+v", held.label, c.game.kinds[k].name, held.facts[k], want.Facts[k])
		}
	}
}

func (c *client) isInLargerObject(e entity) bool {
	for other := range sightline.All[Label](c) {
		if other != e && c.Root(other) == e {
			return true
		}
	}
	return c.Root(e) != e || !c.Parent(e).IsZero()
}

// oldest is the first tick that what is new in a frame may be of.
func (held *copyOf) oldest(frame int) int {
	if held.waited {
		return 0
	}
	return frame
}

// learn checks that whatever is new to the client is current, and is the player's to know.
func (c *client) learn(e entity, k int) {
	held, now := c.told[e], c.read(e, k)
	was := held.facts[k]
	held.facts[k] = now
	if !now.Present {
		return
	}
	oldest := held.oldest(c.frame())
	if c.game.kinds[k].chunked { // a large value takes several frames
		oldest = 0
	}
	if (!was.Present || was.Value != now.Value) && !c.everHad(held.label, k, oldest, func(f fact) bool { return f.Value == now.Value }) {
		c.failf("the %s of entity %d became %+v, but the player may know %+v", c.game.kinds[k].name, held.label, now, c.at(c.frame(), held.label))
	}
	if now.Ref != 0 && !c.everHad(held.label, k, 0, func(f fact) bool { return f.Ref == now.Ref }) {
		c.failf("the %s of entity %d refers to entity %d, as it never did", c.game.kinds[k].name, held.label, now.Ref)
	}
}

func (c *client) everHad(l label, k, oldest int, matches func(fact) bool) bool {
	for tick := c.frame(); tick >= oldest; tick-- {
		if s := c.at(tick, l); s != nil && s.Facts[k].Present && matches(s.Facts[k]) {
			return true
		}
	}
	return false
}

func (c *client) changed(e entity, k int) {
	c.checkWhole(e)
	if c.told[e] == nil || !c.read(e, k).Present {
		c.failf("the %s of entity %d changed, but the client does not have it", c.game.kinds[k].name, c.labelOf(e))
	}
	c.learn(e, k)
}

func (c *client) cleared(e entity, k int) {
	c.checkWhole(e)
	if c.told[e] == nil || !c.told[e].facts[k].Present || c.read(e, k).Present {
		c.failf("the %s of entity %d was cleared, but was not there or still is", c.game.kinds[k].name, c.labelOf(e))
	}
	c.told[e].facts[k] = fact{}
}

func (c *client) removed(e entity, why sightline.Reason) {
	c.checkWhole(e)
	held := c.told[e]
	delete(c.told, e)
	if held == nil {
		c.failf("entity %d was removed, but never spawned", c.labelOf(e))
	}
	lostAt := held.spawnedAt
	for lostAt <= c.frame() && c.at(lostAt, held.label) != nil {
		lostAt++
	}
	if t := c.game.things[held.label]; lostAt > c.frame() || (why == sightline.Destroyed) != (t.diedAt == lostAt) {
		c.failf("entity %d was removed as %v; the player received it until tick %d, and it died at %d", t.label, why, lostAt, t.diedAt)
	}
}

func (c *client) checkCallbacksToldAll() {
	count := 0
	for e := range sightline.All[Label](c) {
		held := c.told[e]
		count++
		if held == nil {
			c.failf("entity %d came with no callback", c.labelOf(e))
		}
		c.checkWhole(e)
		for k := 0; k < kindCount && (c.game.roomy || (count+c.game.tick)%8 == 0); k++ {
			if now := c.read(e, k); now != held.facts[k] {
				c.failf("the %s of entity %d went from %+v to %+v with no callback", c.game.kinds[k].name, held.label, held.facts[k], now)
			}
		}
	}
	if count != len(c.told) {
		c.failf("it holds %d entities, but callbacks left %d", count, len(c.told))
	}
}

// differs compares the client with the model as of a tick.
func (c *client) differs(tick int, holds func(*copyOf, int, fact) bool) error {
	seen := make([]bool, len(c.game.things))
	for e, held := range c.told {
		got := state{c.labelOf(c.Root(e)), c.labelOf(c.Parent(e)), c.Owner(e), held.facts}
		want := c.at(tick, held.label)
		for k := 0; want != nil && k < kindCount; k++ {
			if holds(held, k, want.Facts[k]) {
				got.Facts[k] = want.Facts[k]
			}
		}
		if want == nil || got != *want || seen[held.label] {
			return fmt.Errorf("player %d holds entity %d (twice: %v) as\n%v, not\n%v", c.id, held.label, seen[held.label], &got, want)
		}
		seen[held.label] = true
	}
	for l, want := range c.views[tick] {
		if want != nil && !seen[l] {
			return fmt.Errorf("player %d lacks entity %d", c.id, l)
		}
	}
	return nil
}

// behind says what the client has yet to get or to deliver.
func (c *client) behind() error {
	if !c.Connected() {
		return fmt.Errorf("player %d is not connected", c.id)
	}
	if err := c.undelivered(); err != nil {
		return err
	}
	return c.differs(c.game.tick, c.holds)
}
