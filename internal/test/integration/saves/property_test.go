package saves

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
)

// meaning is what a value stands for, in any version of its type. A field's `is` tag says which part it holds.
type meaning struct {
	Number int64
	Ref    sl.Entity
	Text   string
}

// A version is one form of a type.
type version struct {
	register func(*sl.Schema)
	set      func(sl.Side, sl.Entity, meaning)
	get      func(sl.Side, sl.Entity) (meaning, bool)
}

// transfer copies between a meaning and the tagged fields of a value, which may be in a slice of one element.
func transfer(m *meaning, value reflect.Value, intoValue bool) {
	for field, held := range value.Fields() {
		part := reflect.ValueOf(m).Elem().FieldByName(field.Tag.Get("is"))
		switch {
		case field.Tag.Get("is") == "list":
			if intoValue {
				held.Set(reflect.MakeSlice(field.Type, 1, 1))
			}
			transfer(m, held.Index(0), intoValue)
		case part.IsValid() && intoValue:
			held.Set(part.Convert(field.Type))
		case part.IsValid():
			part.Set(held.Convert(part.Type()))
		}
	}
}

func versionOf[T any](inStore bool, register func(*sl.Schema)) version {
	set := func(side sl.Side, e sl.Entity, m meaning) {
		var value T
		transfer(&m, reflect.ValueOf(&value).Elem(), true)
		if !inStore {
			sl.Set(side, e, value)
		} else if err := sl.StoreOf[T](side).Set(e, value); err != nil {
			panic(err)
		}
	}
	get := func(side sl.Side, e sl.Entity) (m meaning, found bool) {
		value, found := sl.StoreOf[T](side).Get(e)
		if component := sl.Get[T](side, e); !inStore && component != nil {
			value, found = *component, true
		} else if !inStore {
			return m, false
		}
		if found {
			transfer(&m, reflect.ValueOf(value), false)
		}
		return m, found
	}
	return version{register, set, get}
}

func component[T any](options ...sl.ReplicateOption) version {
	return versionOf[T](false, func(s *sl.Schema) { sl.Replicate[T](s, options...) })
}

func storedValue[T any](options ...sl.ReplicateOption) version {
	return versionOf[T](true, func(s *sl.Schema) { sl.ReplicateStored[T](s, options...) })
}

func persisted[T any](inStore bool, options ...sl.HistoryOption) version {
	return versionOf[T](inStore, func(s *sl.Schema) { sl.Persist[T](s, options...) })
}

type (
	Plain struct {
		N int16     `is:"Number"`
		R sl.Entity `is:"Ref"`
	}
	Private Plain
	Shared  Plain
	Secret  Plain
	Brain   Plain
	entry   struct {
		N int16     `is:"Number"`
		R sl.Entity `is:"Ref"`
		T string    `is:"Text"`
	}
	List struct {
		Entries []entry `is:"list"`
	}
	Diary List

	reordered struct {
		Added [3]float32
		R     sl.Entity `is:"Ref"`
		N     int16     `is:"Number" sightline:"min=0,max=1000"`
	}
	renamed struct {
		N     bool
		Count int64     `is:"Number" formerly:"N"`
		Other sl.Entity `is:"Ref" formerly:"R"`
	}
	migrated struct {
		Amount int32     `is:"Number"`
		Who    sl.Entity `is:"Ref"`
	}
	laterList struct {
		Added map[string]int32
		Rows  []struct {
			T    string    `is:"Text"`
			Wear float64   // added
			Item sl.Entity `is:"Ref" formerly:"R"`
			N    int32     `is:"Number"`
		} `is:"list" formerly:"Entries"`
	}
)

var migrate = sl.Migrate(1, func(old Plain) (migrated, error) { return migrated{int32(old.N), old.R}, nil })

// histories has, for each type, its first version and then those that it may be patched to.
var histories = [][]version{
	{component[Plain](), storedValue[Plain](), func() version {
		type Plain reordered
		return component[Plain]()
	}(), func() version {
		type Plain migrated
		return component[Plain](migrate)
	}()},
	{component[Private](audience.Owner), func() version {
		type Private renamed
		return component[Private](audience.Owner)
	}(), component[reordered](audience.Owner, sl.Formerly("Private"))},
	{component[Shared](audience.Team), component[migrated](audience.Team, sl.Formerly("Shared"), migrate)},
	{component[Secret](audience.Server), persisted[Secret](false), persisted[renamed](false, sl.Formerly("Secret"))},
	{persisted[Brain](false), component[Brain](audience.Server)},
	{storedValue[List](audience.Owner), storedValue[laterList](audience.Owner, sl.Formerly("List"))},
	{persisted[Diary](true), func() version {
		type Diary laterList
		return persisted[Diary](true)
	}()},
}

var identities = []string{"ann", "bob", "cy", "di"}

// A patch is a game with one version of each type.
type patch struct {
	*game
	random   *rand.Rand
	versions []version
	prefabs  []string
	clients  map[string]*sightlinetest.Client
}

// newPatch makes the first version of the game, or a random later one.
func newPatch(t *testing.T, random *rand.Rand, later bool) *patch {
	p := &patch{random: random, prefabs: []string{"arrow", "bomb"}, clients: map[string]*sightlinetest.Client{}}
	schema := sl.NewSchema()
	if later {
		type (
			Added struct{ N int8 }
			Cheer struct{ Loud bool }
		)
		schema = sl.NewSchema(sl.Precision(0.5))
		sl.Replicate[Added](schema)
		sl.RegisterEvent[Cheer](schema)
		p.prefabs = []string{"cart", "bomb", "arrow"}
	}
	for _, name := range p.prefabs {
		schema.Prefab(name)
	}
	for _, history := range histories {
		if !later {
			history = history[:1]
		}
		p.versions = append(p.versions, history[random.IntN(len(history))])
	}
	for _, i := range random.Perm(len(p.versions)) {
		p.versions[i].register(schema)
	}
	sl.Replicate[Label](schema)
	p.game = newGame(t, schema, sl.DefaultScope(sl.ScopeSight))
	return p
}

func (p *patch) logIn(identity string) {
	p.clients[identity] = p.join(identity)
	p.SetTeam(p.clients[identity].ID, sl.TeamID(1+slices.Index(identities, identity)%2))
}

func (p *patch) oneIn(count int) bool { return p.random.IntN(count) == 0 }

func (p *patch) anyPlayer() sl.PlayerID {
	return p.clients[identities[p.random.IntN(len(identities))]].ID
}

func (p *patch) anyPoint() spatial.Point {
	return spatial.Point{X: float64(p.random.IntN(40)), Y: float64(p.random.IntN(40))}
}

func (p *patch) populate() {
	var all []sl.Entity
	for label := range int32(40) {
		e := p.spawn(1 + label)
		if len(all) > 0 && p.oneIn(5) {
			p.Despawn(e)
			e, _ = p.SpawnPiece(all[p.random.IntN(len(all))], nil)
			sl.Set(p, e, Label{1 + label})
		} else {
			p.shapeRoot(e, all)
		}
		if p.oneIn(3) {
			sl.Set(p, e, sl.Owner{Player: p.anyPlayer()})
			sl.Set(p, e, sl.Sight{Radius: float64(p.random.IntN(20))})
		}
		all = append(all, e)
	}
	for _, e := range all {
		for _, v := range p.versions {
			if p.oneIn(2) {
				v.set(p, e, meaning{p.random.Int64N(1000), all[p.random.IntN(len(all))], fmt.Sprint(p.random.Uint32())})
			}
		}
	}
	for range 4 {
		_, _ = p.Walls.Add(spatial.Wall{From: p.anyPoint(), To: p.anyPoint()}) // one of no length is refused
	}
	p.Despawn(all[len(all)-1-p.random.IntN(10)])
}

func (p *patch) shapeRoot(e sl.Entity, earlier []sl.Entity) {
	at := p.anyPoint()
	sl.Set(p, e, sl.Position{X: at.X, Y: at.Y})
	sl.Set(p, e, sl.Scope(p.random.IntN(5)))
	sl.Set(p, e, sl.Prefab{ID: sl.PrefabID(p.random.IntN(3))})
	if p.oneIn(6) {
		sl.Set(p, e, sl.Layer{ID: 1})
	}
	if p.oneIn(6) {
		sl.Set(p, e, sl.Size{Radius: 5})
	}
	if len(earlier) > 0 && p.oneIn(5) {
		require.NoError(p.t, p.Attach(e, earlier[p.random.IntN(len(earlier))]))
	}
	for range p.random.IntN(4) {
		[]func(sl.PlayerID, sl.Entity) bool{p.HideFrom, p.ShowTo, p.ShowTo, p.SetPawn}[p.random.IntN(4)](p.anyPlayer(), e)
	}
}

// view describes all that a side holds, by label, in terms that do not depend on the schema or on ids.
func (p *patch) view(side sl.Side, sim *sl.Sim) map[int32]string {
	view := map[int32]string{}
	for label, e := range labelled(side) {
		text := fmt.Sprint("root ", labelOf(side, sim.Root(e)), " parent ", labelOf(side, sim.Parent(e)),
			" owner ", p.Identity(sim.Owner(e)), " at ", sl.Get[sl.Position](side, e))
		for _, identity := range identities {
			text += fmt.Sprint(" ", sim.Pawn(p.FindPlayer(identity)) == e)
		}
		if prefab := sl.Get[sl.Prefab](side, e); prefab != nil && prefab.ID != 0 {
			text += " " + p.prefabs[prefab.ID-1]
		}
		for i, v := range p.versions {
			if m, found := v.get(side, e); found {
				text += fmt.Sprint(" type ", i, ": ", m.Number, labelOf(side, m.Ref), " ", m.Text)
			}
		}
		view[label] = text
	}
	return view
}

// views has the server's under the empty identity.
func (p *patch) views() map[string]map[int32]string {
	p.Step(6)
	views := map[string]map[int32]string{"": p.view(p, p.Sim)}
	for identity, c := range p.clients {
		views[identity] = p.view(c, c.Sim)
	}
	require.Empty(p.t, p.TakeFaults())
	return views
}

// reload loads a save among players who come before it and after it. None may ever hold what they did not before.
func (p *patch) reload(data []byte, before map[string]map[int32]string) {
	order, early := p.random.Perm(len(identities)), p.random.IntN(len(identities))
	for turn, i := range order {
		if turn == early {
			p.load(data)
		}
		p.logIn(identities[i])
		for range p.random.IntN(5) {
			p.Step(1)
			for identity, c := range p.clients {
				require.Subset(p.t, slices.Collect(maps.Keys(before[identity])), slices.Collect(maps.Keys(labelled(c))), identity)
			}
		}
	}
}

func TestRandomWorldsGiveEveryPlayerTheSameViewAfterALoad(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("SIGHTLINE_SEEDS"))
	for seed := range uint64(max(seeds, 12)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 17))
			now := newPatch(t, random, false)
			for _, identity := range identities {
				now.logIn(identity)
			}
			now.populate()
			wanted := now.views()
			for _, patched := range []bool{false, true} {
				for _, identity := range identities {
					if now.oneIn(2) {
						now.RemovePlayer(now.FindPlayer(identity), "good night")
						now.Step(random.IntN(2))
					}
				}
				data := now.saveWorld()
				now = newPatch(t, random, patched)
				now.reload(data, wanted)
				require.Equal(t, wanted, now.views())
			}
		})
	}
}
