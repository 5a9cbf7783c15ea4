package cluster

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// A patchable game has several builds, each with some version of each feature. Its systems add 1 to every number that
// their build has, and a ledger counts those writes, so that the world must equal it in the end.
type patchable struct {
	t  *testing.T
	mu sync.Mutex
	// ledger counts the writes to each field of each walker, what was told to it, and the events that were emitted.
	ledger map[string]int
	// told is what the handlers of Tell have had, and handled has the commands of each type, in order.
	told    map[string]int
	handled map[string][]map[string]int
	resting bool
}

const patchWalkers, patchRegions, patchDefault = 4, 3, 7

// A feature is one version of one type.
type feature struct {
	register func(*Config)
	setup    func(*patchable, *sightline.Server)
	act      func(*patchable, *sightline.Sim, sightline.Entity)
	// value returns a pointer to an entity's, or nil.
	value func(sightline.Side, sightline.Entity) any
	// play adds to what a client does in each tick.
	play func(*patchClient)
	// unsent is set if no client receives its values.
	unsent bool
}

// eachNumber visits those in a value, by their paths.
func eachNumber(path string, v reflect.Value, unsent bool, visit func(path string, number *int, unsent bool)) {
	switch v.Kind() {
	case reflect.Pointer:
		eachNumber(path+v.Type().Elem().Name(), v.Elem(), unsent, visit)
	case reflect.Int:
		visit(path, v.Addr().Interface().(*int), unsent)
	case reflect.Slice:
		for v.Len() < 2 {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		}
		for i := range v.Len() {
			eachNumber(fmt.Sprint(path, i), v.Index(i), unsent, visit)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && v.Type() != reflect.TypeFor[sightline.Entity](); i++ {
			field := v.Type().Field(i)
			eachNumber(path+"."+field.Name, v.Field(i), unsent || field.Tag.Get("sightline") == "-", visit)
		}
	}
}

// increment adds 1 to each number of a value, and to its count.
func increment(counts map[string]int, prefix string, value any) {
	eachNumber(prefix, reflect.ValueOf(value), false, func(path string, number *int, _ bool) {
		*number++
		counts[path]++
	})
}

func addUp(counts map[string]int, prefix string, value any) {
	eachNumber(prefix, reflect.ValueOf(value), false, func(path string, number *int, _ bool) { counts[path] += *number })
}

func prefixOf(side sightline.Side, e sightline.Entity) string {
	return fmt.Sprint("walker ", sightline.Get[Tag](side, e).N, " ")
}

func component[T any](to audience.Audience) feature {
	return feature{
		register: func(c *Config) { sightline.Replicate[T](c.Schema, to) },
		act: func(g *patchable, sim *sightline.Sim, e sightline.Entity) {
			value := *cmp.Or(sightline.Get[T](sim, e), new(T))
			increment(g.ledger, prefixOf(sim, e), &value)
			sightline.Set(sim, e, value)
		},
		value:  func(side sightline.Side, e sightline.Entity) any { return cmp.Or(sightline.Get[T](side, e), new(T)) },
		unsent: to != audience.Everyone,
	}
}

func storedValue[T any](carried bool) feature {
	return feature{
		register: func(c *Config) {
			if carried {
				sightline.Persist[T](c.Schema)
			} else {
				sightline.ReplicateStored[T](c.Schema)
			}
		},
		act: func(g *patchable, sim *sightline.Sim, e sightline.Entity) {
			value, _ := sightline.StoreOf[T](sim).Get(e)
			increment(g.ledger, prefixOf(sim, e), &value)
			assert.NoError(g.t, sightline.StoreOf[T](sim).Set(e, value))
		},
		value: func(side sightline.Side, e sightline.Entity) any {
			value, _ := sightline.StoreOf[T](side).Get(e)
			return &value
		},
		unsent: carried,
	}
}

func tell[T any]() feature {
	return feature{
		setup: func(g *patchable, s *sightline.Server) {
			sightline.OnTell(s, func(_ sightline.Entity, message T) {
				g.mu.Lock()
				defer g.mu.Unlock()
				addUp(g.told, "told ", &message)
			})
		},
		act: func(g *patchable, sim *sightline.Sim, e sightline.Entity) {
			var message T
			increment(g.ledger, "told ", &message)
			g.mu.Unlock() // the handler may run at once
			defer g.mu.Lock()
			assert.NoError(g.t, sightline.Tell(sim, sightline.Get[Target](sim, e).Entity, message))
		},
	}
}

// event is owed to every player, or else involves its walker, and may be lost with a gateway.
func event[T any](owed bool) feature {
	return feature{
		register: func(c *Config) { sightline.RegisterEvent[T](c.Schema) },
		act: func(g *patchable, sim *sightline.Sim, e sightline.Entity) {
			var value T
			to, prefix := sightline.ToEveryone(), "owed "
			if !owed {
				to, prefix = sightline.Involving(e), "involving "
			}
			increment(g.ledger, prefix, &value)
			reflect.ValueOf(&value).Elem().FieldByName("Of").Set(reflect.ValueOf(e))
			assert.NoError(g.t, sightline.Emit(sim, value, to))
		},
		play: func(c *patchClient) {
			sightline.OnEvent(c.Client, func(value T) {
				if owed {
					addUp(c.heard, "owed ", &value)
					return
				}
				addUp(c.heard, "involving ", &value)
				assert.NotNil(c.t, sightline.Get[Tag](c, reflect.ValueOf(value).FieldByName("Of").Interface().(sightline.Entity)))
			})
		},
	}
}

// command has each of its numbers count those that the client has sent.
func command[T any]() feature {
	name := reflect.TypeFor[T]().Name()
	return feature{
		register: func(c *Config) { sightline.RegisterCommand[T](c.Schema) },
		setup: func(g *patchable, s *sightline.Server) {
			sightline.OnCommand(s, func(from sightline.PlayerID, value T) {
				g.mu.Lock()
				defer g.mu.Unlock()
				numbers, key := map[string]int{}, fmt.Sprint(from, name)
				addUp(numbers, "", &value)
				g.handled[key] = append(g.handled[key], numbers)
			})
		},
		play: func(c *patchClient) {
			var value T
			c.actions = append(c.actions, func() {
				increment(c.sent, "", &value)
				assert.NoError(c.t, sightline.Send(c.Client, value))
			})
		},
	}
}

// features returns the first and second version of each. By their names, new types come both before and after old ones.
func features() (first, second []feature) {
	{
		type (
			Armor  struct{ Plates int }
			Vigor  struct{ Now int }
			Grudge struct{ Depth int }
			Coins  struct{ Gold int }
			Pack   struct{ Items []struct{ Count int } }
			Quests struct{ Done int }
			Shove  struct{ Force int }
			Bell   struct {
				Rings int
				Of    sightline.Entity
			}
			Splash struct {
				Size int
				Of   sightline.Entity
			}
			Buy  struct{ N int }
			Wave struct{ N int }
		)
		first = []feature{
			component[Armor](audience.Everyone), component[Vigor](audience.Everyone), component[Grudge](audience.Server),
			component[Coins](audience.Owner), storedValue[Pack](false), storedValue[Quests](true), tell[Shove](),
			event[Bell](true), event[Splash](false), command[Buy](), command[Wave](),
		}
	}
	type (
		Armor struct{ Dents, Plates int }
		Vigor struct {
			Cause    int `sightline:"-"`
			Now, Max int
		}
		Grudge struct{ Age, Depth int }
		Coins  struct{ Gems, Gold int }
		Pack   struct {
			Weight int
			Items  []struct{ Wear, Count int }
		}
		Quests struct {
			Open []int
			Done int
		}
		Shove struct{ Spin, Force int }
		Bell  struct {
			Of           sightline.Entity
			Pitch, Rings int
		}
		Splash struct {
			Of          sightline.Entity
			Depth, Size int
		}
		Buy struct {
			Extra int `sightline:"default=7"`
			N     int
		}
		Wave struct {
			N     int
			Extra int `sightline:"default=7"`
		}
	)
	return first, []feature{
		component[Armor](audience.Everyone), component[Vigor](audience.Everyone), component[Grudge](audience.Server),
		component[Coins](audience.Owner), storedValue[Pack](false), storedValue[Quests](true), tell[Shove](),
		event[Bell](true), event[Splash](false), command[Buy](), command[Wave](),
	}
}

// buildOf takes a digit for each feature: its version, or 0 to leave it out.
func buildOf(versions string) (build []feature) {
	first, second := features()
	for i, version := range versions {
		if version != '0' {
			build = append(build, [][]feature{first, second}[version-'1'][i])
		}
	}
	return build
}

func newPatchable(t *testing.T) *patchable {
	return &patchable{t: t, ledger: map[string]int{}, told: map[string]int{}, handled: map[string][]map[string]int{}, resting: true}
}

func (g *patchable) config(build []feature) Config {
	config := gameConfig(patchRegions)
	config.Options = append(config.Options, sightline.AdmitOlderClients(), sightline.TickRate(20), sightline.Grace(time.Hour))
	for _, f := range build {
		if f.register != nil {
			f.register(&config)
		}
	}
	config.Populate = func(sim *sightline.Sim, region Region) {
		for tag := 0; tag < patchWalkers && region.Number == 0; tag++ {
			spawnWalker(sim, tag, float64(8*tag), 1.5)
		}
		for tag := 0; tag < patchWalkers && region.Number == 0; tag++ {
			sightline.Set(sim, tagged(sim, tag), Target{tagged(sim, (tag+1)%patchWalkers)})
		}
	}
	return also(config, func(s *sightline.Server) {
		for _, f := range build {
			if f.setup != nil {
				f.setup(g, s)
			}
		}
		s.AddSystem(func(sim *sightline.Sim) {
			walkers := slices.Collect(maps.Keys(maps.Collect(sightline.Simulated[Tag](sim))))
			g.mu.Lock()
			defer g.mu.Unlock()
			for _, f := range build {
				for i := 0; i < len(walkers) && f.act != nil && !g.resting; i++ {
					f.act(g, sim, walkers[i])
				}
			}
		})
	})
}

func (g *patchable) rest(resting bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.resting = resting
}

// A patchClient plays with the build that it began with.
type patchClient struct {
	*sightline.Client
	t           *testing.T
	build       []feature
	actions     []func()
	sent, heard map[string]int
}

func (g *patchable) play(build []feature, connect func(*sightline.Schema, ...sightline.ClientOption) (*sightline.Client, error)) *patchClient {
	client, err := connect(g.config(build).Schema, sightline.OnFault(func(err error) { g.t.Error("a client:", err) }))
	require.NoError(g.t, err)
	c := &patchClient{Client: client, t: g.t, build: build, sent: map[string]int{}, heard: map[string]int{}}
	for _, f := range build {
		if f.play != nil {
			f.play(c)
		}
	}
	return c
}

func (c *patchClient) walkers() int { return len(maps.Collect(sightline.All[Tag](c))) }

func (c *patchClient) act() {
	for _, action := range c.actions {
		action()
	}
}

// differences lists how the numbers on some entities are not the ledger's.
func (g *patchable) differences(side sightline.Side, build []feature, entities iter.Seq2[sightline.Entity, *Tag], isClient bool) (wrong []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for e := range entities {
		for _, f := range build {
			if f.value == nil {
				continue
			}
			eachNumber(prefixOf(side, e), reflect.ValueOf(f.value(side, e)), f.unsent, func(path string, number *int, unsent bool) {
				wanted := g.ledger[path]
				if isClient && unsent {
					wanted = 0
				}
				if *number != wanted {
					wrong = append(wrong, fmt.Sprint(path, " is ", *number, ", not ", wanted))
				}
			})
		}
	}
	return wrong
}

// unfinished lists what a client lacks of a resting world, and the messages that have not been handled once and in order.
func (g *patchable) unfinished(c *patchClient) []string {
	wrong := g.differences(c, c.build, sightline.All[Tag](c), true)
	g.mu.Lock()
	defer g.mu.Unlock()
	note := func(what string, got, wanted int) {
		if got != wanted {
			wrong = append(wrong, fmt.Sprint(what, " is ", got, ", not ", wanted))
		}
	}
	note("the count of walkers", c.walkers(), patchWalkers)
	for path, count := range g.ledger {
		if strings.HasPrefix(path, "told ") {
			note(path, g.told[path], count)
		} else if heard, known := c.heard[path]; known && strings.HasPrefix(path, "owed ") {
			note(path, heard, count)
		}
	}
	for path, count := range c.sent {
		name, _, _ := strings.Cut(path, ".")
		handled := g.handled[fmt.Sprint(c.Player(), name)]
		note("the count of "+name, len(handled), count)
		for i, numbers := range handled {
			note(path, numbers[path], i+1)
			if extra, known := numbers[name+".Extra"]; known && c.sent[name+".Extra"] == 0 {
				note(name+".Extra", extra, patchDefault)
			}
		}
	}
	return wrong
}
