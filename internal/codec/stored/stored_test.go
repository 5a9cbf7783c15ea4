package stored_test

import (
	"errors"
	"math"
	"reflect"
	"testing"
	"time"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
)

// sameIDs gives an entity its own bits as its id.
type sameIDs struct{}

func (sameIDs) RefID(e arche.Entity) uint64      { return *(*uint64)(unsafe.Pointer(&e)) }
func (sameIDs) RefEntity(id uint64) arche.Entity { return *(*arche.Entity)(unsafe.Pointer(&id)) }

func typeOf[T any](name string, history stored.History) *stored.Type {
	t := stored.NewType(reflect.TypeFor[T](), history)
	t.Name = name
	return t
}

func catalogOf(t testing.TB, types ...*stored.Type) stored.Catalog {
	written, err := stored.NewCatalog(types)
	require.NoError(t, err)
	read, err := codec.Unmarshal[stored.Catalog](codec.Marshal(nil, &written, nil), nil)
	require.NoError(t, err)
	return read
}

func encode[T any](t testing.TB, value T) []byte {
	data, err := codec.NewStored(reflect.TypeFor[T]()).Append(nil, unsafe.Pointer(&value), sameIDs{})
	require.NoError(t, err)
	return data
}

func decode[T any](t testing.TB, data []byte) (value T) {
	require.NoError(t, codec.NewStored(reflect.TypeFor[T]()).Read(unsafe.Pointer(&value), data, sameIDs{}))
	return value
}

func conversion[Old, New any](t testing.TB, migrations ...stored.Migration) *stored.Conversion {
	now := typeOf[New]("T", stored.History{Migrations: migrations})
	return catalogOf(t, typeOf[Old]("T", stored.History{})).Match([]*stored.Type{now})[0]
}

func convert[New, Old any](t testing.TB, old Old, migrations ...stored.Migration) (value New, err error) {
	data, err := conversion[Old, New](t, migrations...).Convert(nil, encode(t, old))
	if err != nil {
		return value, err
	}
	return decode[New](t, data), nil
}

type (
	item struct {
		Kind  uint16
		Label string
	}
	bag struct {
		Gold   int32
		Items  []item
		ByName map[string]item
		Holder arche.Entity
		Inner  *bag
		Marks  []struct{}
		Slots  [2]int8
		Opened time.Time
	}
	laterItem struct {
		Label string
		Wear  float32
		Kind  uint16
	}
	laterBag struct {
		Opened time.Time
		Slots  [2]int8
		Marks  []struct{ Seen bool }
		Inner  *laterBag
		Notes  []string
		Holder arche.Entity
		ByName map[string]laterItem
		Items  []laterItem
		Gold   int32
	}
)

var (
	holder = sameIDs{}.RefEntity(7 << 32)
	opened = time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC)
	oldBag = bag{-5, []item{{1, "a"}, {2, "b"}}, map[string]item{"k": {3, "c"}}, holder, &bag{Gold: 9}, make([]struct{}, 2), [2]int8{1, -1}, opened}
)

func TestFieldsMayBeAddedAndReordered(t *testing.T) {
	got, err := convert[laterBag](t, oldBag)
	require.NoError(t, err)
	require.Equal(t, laterBag{
		opened, [2]int8{1, -1}, make([]struct{ Seen bool }, 2), &laterBag{Gold: 9}, nil, holder,
		map[string]laterItem{"k": {"c", 0, 3}}, []laterItem{{"a", 0, 1}, {"b", 0, 2}}, -5,
	}, got)
	require.True(t, conversion[bag, bag](t).Same)
}

func TestATimeLosesItsMonotonicClock(t *testing.T) {
	type login struct {
		time.Time
		count int
	}
	now := time.Now()
	got := decode[login](t, encode(t, login{now, 3}))
	require.True(t, now.Equal(got.Time))
	require.NotContains(t, got.String(), "m=")
	require.Equal(t, 3, got.count)
}

func TestARenamedFieldKeepsItsValueThoughANewOneTakesItsName(t *testing.T) {
	type renamed struct {
		Kind  uint16
		Class uint16 `formerly:"Sort,Kind"`
		Label string
	}
	got, err := convert[renamed](t, item{4, "x"})
	require.NoError(t, err)
	require.Equal(t, renamed{0, 4, "x"}, got)

	require.False(t, conversion[item, renamed](t).OnlyAdds)

	type swapped struct {
		A int `formerly:"B"`
		B int `formerly:"A"`
	}
	_, err = stored.NewCatalog([]*stored.Type{typeOf[swapped]("T", stored.History{})})
	require.ErrorContains(t, err, "field A of T was formerly B")
}

func TestTypesAreMatchedByNameThenPackage(t *testing.T) {
	in := func(pkg, name string, formerly ...string) *stored.Type {
		made := typeOf[item](name, stored.History{Formerly: formerly})
		made.Package = pkg
		return made
	}
	catalog := catalogOf(t, in("g/a", "Twin"), in("g/b", "Twin"), in("g", "Moved"), in("g", "Old"), in("g", "Gone"))
	var targets []int
	conversions := catalog.Match([]*stored.Type{in("g", "Old"), in("g", "New", "Old"), in("h", "Moved"), in("h/b", "Twin"), in("h/a", "Twin")})
	for _, c := range conversions {
		targets = append(targets, c.Target)
	}
	require.Equal(t, []int{4, 3, 2, 1, stored.Unknown}, targets)
	require.ErrorContains(t, conversions[4].Err, "the type Gone")
}

func failure[New, Old any](t *testing.T, old Old) string {
	_, err := convert[New](t, old)
	require.ErrorIs(t, err, stored.ErrDropped)
	return err.Error()
}

func TestWhatWouldBeLostIsNamed(t *testing.T) {
	require.Contains(t, failure[bag](t, laterBag{}), "T.Items[].Wear")
	require.Contains(t, failure[struct{ N int8 }](t, struct{ N int32 }{128}), "T.N is 128")
	require.Contains(t, failure[uint64](t, int8(-1)), "is -1")
	require.Contains(t, failure[int64](t, uint64(math.MaxUint64)), "int64")
	require.Contains(t, failure[float32](t, 0.1), "float32")
	require.Contains(t, failure[float64](t, int64(1<<53+1)), "9007199254740993")
	require.Contains(t, failure[int](t, math.NaN()), "NaN")
	require.Contains(t, failure[int](t, 0.5), "0.5")
	require.Contains(t, failure[[2]int](t, [3]int{}), "had 3 elements")
	require.Contains(t, failure[[2]int](t, []int{1, 2, 3}), "has 3 elements")
	require.Contains(t, failure[string](t, 1.0), "stored as float64, and is now string")
	require.Contains(t, failure[uint64](t, holder), "stored as entity")
}

func TestNumbersAndArraysMayGrow(t *testing.T) {
	type (
		small struct {
			A int8
			B float32
			C [2]uint16
			D [1]int64
		}
		large struct {
			A int64
			B float64
			C [3]float32
			D []uint8
		}
	)
	got, err := convert[large](t, small{-128, 0.1, [2]uint16{1, 65535}, [1]int64{255}})
	require.NoError(t, err)
	require.Equal(t, large{-128, float64(float32(0.1)), [3]float32{1, 65535}, []uint8{255}}, got)
}

func TestMigrationsRunInOrderFromTheStoredVersion(t *testing.T) {
	type (
		first struct {
			Gold   int32
			Holder arche.Entity
		}
		second struct {
			Copper  int64
			Holders []arche.Entity
		}
	)
	toCopper := stored.NewMigration(1, func(old first) (second, error) {
		return second{100 * int64(old.Gold), []arche.Entity{old.Holder, {}}}, nil
	})
	tax := stored.NewMigration(2, func(old second) (second, error) { return second{old.Copper - 1, old.Holders}, nil })
	got, err := convert[second](t, first{3, holder}, tax, toCopper)
	require.NoError(t, err)
	require.Equal(t, second{299, []arche.Entity{holder, {}}}, got)

	latest := typeOf[second]("T", stored.History{Migrations: []stored.Migration{tax}})
	require.True(t, catalogOf(t, latest).Match([]*stored.Type{latest})[0].Same)
	require.ErrorIs(t, catalogOf(t, latest).Match([]*stored.Type{typeOf[second]("T", stored.History{})})[0].Err, stored.ErrTooNew)
	_, err = convert[second](t, first{}, tax)
	require.ErrorContains(t, err, "no migration from version 1")

	refusal := errors.New("no")
	_, err = convert[int](t, 1, stored.NewMigration(1, func(int) (int, error) { return 0, refusal }))
	require.ErrorIs(t, err, refusal)
	_, err = convert[int](t, 1, stored.NewMigration(1, func(int) (int, error) { panic("oops") }))
	require.ErrorContains(t, err, "oops")
}

func TestAnOlderProgramReadsTheFieldsThatItHas(t *testing.T) {
	narrowed, err := conversion[laterBag, bag](t).Narrow(nil, encode(t, laterBag{
		Notes: []string{"n"}, Inner: &laterBag{Notes: []string{"m"}, Gold: 3}, Gold: 1,
		Items:  []laterItem{{"a", 7, 1}, {"b", 8, 2}},
		ByName: map[string]laterItem{"k": {"c", 4, 3}},
	}))
	require.NoError(t, err)
	require.Equal(t, bag{Gold: 1, Inner: &bag{Gold: 3}, Items: []item{{1, "a"}, {2, "b"}}, ByName: map[string]item{"k": {3, "c"}}}, decode[bag](t, narrowed))
	_, err = conversion[struct{ A, B int }, struct{ A string }](t).Narrow(nil, encode(t, struct{ A, B int }{}))
	require.ErrorContains(t, err, "needs a migration")
}

func TestOnlyNewFieldsCountAsAdditions(t *testing.T) {
	require.True(t, conversion[struct{ A int }, struct{ B, A int }](t).OnlyAdds)
	require.False(t, conversion[struct{ B, A int }, struct{ A int }](t).OnlyAdds)
	require.False(t, conversion[struct{ A int32 }, struct{ A int64 }](t).OnlyAdds)
	require.False(t, conversion[[1]int, [2]int](t).OnlyAdds)
	require.False(t, conversion[int, int](t, stored.NewMigration(1, func(n int) (int, error) { return n, nil })).OnlyAdds)
}

func FuzzConvert(f *testing.F) {
	f.Add(codec.Marshal(nil, new(catalogOf(f, typeOf[bag]("T", stored.History{}))), nil), encode(f, oldBag))
	f.Add(codec.Marshal(nil, new(catalogOf(f, typeOf[laterBag]("T", stored.History{}))), nil), encode(f, laterBag{Items: []laterItem{{}}}))
	f.Fuzz(func(t *testing.T, described, data []byte) {
		catalog, err := codec.Unmarshal[stored.Catalog](described, nil)
		if err != nil {
			return
		}
		for _, now := range []*stored.Type{typeOf[bag]("T", stored.History{}), typeOf[laterBag]("T", stored.History{})} {
			for _, c := range catalog.Match([]*stored.Type{now}) {
				converted, _ := c.Convert(nil, data)
				require.LessOrEqual(t, len(converted), 64*(1+len(data)))
				narrowed, _ := c.Narrow(nil, data)
				require.LessOrEqual(t, len(narrowed), 64*(1+len(data)))
			}
		}
	})
}
