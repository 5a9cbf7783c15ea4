package codec

import (
	"encoding/binary"
	"math"
	"math/rand"
	"reflect"
	"runtime"
	"testing"
	"testing/quick"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type everything struct {
	Flag     bool
	Small    int8
	Short    int16
	Unsigned uint16
	Word     uint32
	Number   int
	Long     int64
	Huge     uint64
	Single   float32
	Double   float64
	Text     string
	Raw      []byte
	Digest   [5]byte
	Grid     [2][]int32
	Optional *struct{ Names []string }
	Nested   [][]uint16
	ByName   map[string][]int8
	ByCell   map[[2]int16]bool
	Set      map[uint32]struct{}
}

type tree struct {
	Level    uint8 `sightline:"min=1,max=9"`
	Branches []tree
	Next     *tree
	Target   arche.Entity
}

func codecFor[T any](t testing.TB) *Codec {
	codec, err := New(reflect.TypeFor[T](), nil)
	require.NoError(t, err)
	return codec
}

func encode[T any](t testing.TB, value T) []byte {
	var encoded Encoded
	clamped, err := codecFor[T](t).Encode(&encoded, unsafe.Pointer(&value), MaxValueSize)
	require.NoError(t, clamped)
	require.NoError(t, err)
	require.GreaterOrEqual(t, codecFor[T](t).root.sizeBound(unsafe.Pointer(&value), 0), len(encoded.Bytes))
	return encoded.Bytes
}

func nobody(uint32) arche.Entity { return arche.Entity{} }

func decode[T any](t testing.TB, data []byte) (value T, err error) {
	err = codecFor[T](t).DecodeUntrusted(unsafe.Pointer(&value), data, nobody)
	return value, err
}

// nilIfEmpty makes a value what decoding gives.
func nilIfEmpty(v reflect.Value) {
	switch kind := v.Kind(); {
	case (kind == reflect.Slice || kind == reflect.Map) && v.Len() == 0:
		v.SetZero()
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			nilIfEmpty(v.Index(i))
		}
	case kind == reflect.Pointer && !v.IsNil():
		nilIfEmpty(v.Elem())
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			nilIfEmpty(field)
		}
	case kind == reflect.Map:
		for key, value := range v.Seq2() {
			kept := reflect.New(value.Type()).Elem()
			kept.Set(value)
			nilIfEmpty(kept)
			v.SetMapIndex(key, kept)
		}
	}
}

func anything(seed int64) everything {
	value, _ := quick.Value(reflect.TypeFor[everything](), rand.New(rand.NewSource(seed)))
	nilIfEmpty(value)
	return value.Interface().(everything)
}

func TestAValueComesBackAsItWas(t *testing.T) {
	for seed := range int64(50) {
		want := anything(seed)
		data := encode(t, want)
		got, err := decode[everything](t, data)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, data, encode(t, got), "equal values must give equal bytes")
	}
}

// plainCodecFor makes a codec that leaves nothing to the loops over rows.
func plainCodecFor[T any](t testing.TB) *Codec {
	codec := codecFor[T](t)
	for _, n := range codec.root.reachable() {
		for i := range n.steps {
			n.steps[i].op = otherOp
		}
	}
	return codec
}

// requireSameReading decodes data both ways, and compares by encoding again, since NaN equals nothing.
func requireSameReading(t testing.TB, fast, plain *Codec, data []byte) (again []byte, err error) {
	var encoded [2]Encoded
	var errs [2]error
	for i, codec := range []*Codec{fast, plain} {
		value := codec.New()
		if errs[i] = codec.Decode(value, data, nobody); errs[i] == nil {
			_, errs[i] = codec.Encode(&encoded[i], value, MaxValueSize)
		}
	}
	require.Equal(t, errs[1], errs[0])
	require.Equal(t, encoded[1].Bytes, encoded[0].Bytes)
	return encoded[0].Bytes, errs[0]
}

func TestRowsAgreeWithThePlainWay(t *testing.T) {
	fast, plain := codecFor[[]everything](t), plainCodecFor[[]everything](t)
	for seed := range int64(20) {
		want := []everything{anything(seed), {Text: "short", Word: 1 << seed, Long: -1 << (3 * seed), Flag: true}, anything(-seed), {}}
		data := encode(t, want)
		again, err := requireSameReading(t, fast, plain, data)
		require.NoError(t, err)
		require.Equal(t, data, again)

		var got []everything
		require.NoError(t, fast.Decode(unsafe.Pointer(&got), data, nobody))
		clear(data)
		require.Equal(t, want, got)
	}
}

func TestAValueIsReadWholeOrNotAtAll(t *testing.T) {
	data, codec := encode(t, anything(1)), codecFor[everything](t)
	for length := range data {
		require.Error(t, codec.Decode(codec.New(), data[:length], nobody), "%d bytes", length)
	}
	require.ErrorContains(t, codec.Decode(codec.New(), append(data, 0), nobody), "1 bytes follow")
}

func TestAPatchTurnsOneValueIntoAnother(t *testing.T) {
	codec := codecFor[everything](t)
	for seed := range int64(30) {
		from, to := anything(seed), anything(seed)
		to.Text, to.Long, to.Raw = anything(seed+1).Text, seed, nil
		base, target := encode(t, from), encode(t, to)
		diff, err := codec.Diff(base, target)
		require.NoError(t, err)
		require.Less(t, len(diff), len(to.Text)+100)
		patched, err := codec.Patch(base, diff)
		require.NoError(t, err)
		require.Equal(t, target, patched)
	}
}

func TestReferencesAreBlanksUntilAReceiverIsKnown(t *testing.T) {
	world := arche.NewWorld()
	seen, hidden := world.NewEntity(), world.NewEntity()
	value, codec := tree{Level: 1, Target: hidden, Next: &tree{Level: 2, Target: seen}}, codecFor[tree](t)
	var encoded Encoded
	require.NoError(t, codec.EncodeForServer(&encoded, unsafe.Pointer(&value), 100))
	assert.Equal(t, encode(t, tree{Level: 1, Next: &tree{Level: 2}}), encoded.Bytes)

	data := encoded.AppendFor(nil, func(e arche.Entity) uint32 { return map[arche.Entity]uint32{seen: 7}[e] })
	var got tree
	require.NoError(t, codec.Decode(unsafe.Pointer(&got), data, func(id uint32) arche.Entity { return map[uint32]arche.Entity{7: seen}[id] }))
	assert.Equal(t, tree{Level: 1, Next: &tree{Level: 2, Target: seen}}, got)
}

func TestNumbersOutOfRangeAreClampedAndNamed(t *testing.T) {
	type gauge struct {
		Level int16   `sightline:"min=-5,max=300"`
		Share float32 `sightline:"min=-1,max=1,step=0.25"`
	}
	for _, c := range []struct {
		value, want gauge
		named       string
	}{
		{gauge{301, 0.3}, gauge{300, 0.25}, "gauge.Level is 301, outside its range of -5 to 300"},
		{gauge{-5, -7}, gauge{-5, -1}, "gauge.Share is -7, outside its range of -1 to 1"},
		{gauge{0, float32(math.NaN())}, gauge{}, "gauge.Share is NaN"},
	} {
		var encoded Encoded
		clamped, err := codecFor[gauge](t).Encode(&encoded, unsafe.Pointer(&c.value), 100)
		require.NoError(t, err)
		require.ErrorContains(t, clamped, c.named)
		got, err := decode[gauge](t, encoded.Bytes)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestAClientsNumbersMustBeFiniteAndInRange(t *testing.T) {
	_, err := decode[float64](t, binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.Inf(1))))
	require.ErrorContains(t, err, "NaN, infinite or out of its range")
	_, err = decode[tree](t, []byte{9, 0, 0, 0})
	require.ErrorContains(t, err, "tree.Level")
}

func TestSizeAndDepthAreLimited(t *testing.T) {
	loop := &tree{Level: 1}
	loop.Next, loop.Branches = loop, []tree{{Level: 1, Next: loop}}
	require.ErrorContains(t, codecFor[tree](t).CheckSize(unsafe.Pointer(loop)), "contains itself")

	fits, large := everything{Raw: make([]byte, MaxValueSize-100)}, everything{ByName: map[string][]int8{"": make([]int8, MaxValueSize)}}
	require.NoError(t, codecFor[everything](t).CheckSize(unsafe.Pointer(&fits)))
	require.ErrorContains(t, codecFor[everything](t).CheckSize(unsafe.Pointer(&large)), "larger than the limit of 1048576 bytes")

	var deep []byte
	for range MaxDepth + 1 {
		deep = append(deep, 0, 0, 1)
	}
	_, err := decode[tree](t, append(deep, make([]byte, 1000)...))
	require.ErrorContains(t, err, "nests deeper")
}

// allocatedBy takes the least of a few calls, since the count is the whole process's, and the runtime allocates now and then.
func allocatedBy(f func()) uint64 {
	least := uint64(math.MaxUint64)
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	return least
}

func requireLittleAllocated[T any](t *testing.T, data []byte) {
	codec := codecFor[T](t)
	allocated := allocatedBy(func() { require.Error(t, codec.DecodeUntrusted(codec.New(), data, nobody)) })
	require.Less(t, allocated, uint64(4096+32*len(data)), codec.Type)
}

func TestADeclaredLengthAllocatesOnlyForBytesThatCame(t *testing.T) {
	million := binary.AppendUvarint(nil, 1e6)
	requireLittleAllocated[string](t, million)
	requireLittleAllocated[[]float64](t, million)
	requireLittleAllocated[map[int]int](t, million)
	requireLittleAllocated[*[1 << 20]byte](t, []byte{1})

	// Each level claims nearly all the bytes that are left.
	nested := make([]byte, 8000)
	for at := 0; at < 3*50; at += 3 {
		binary.PutUvarint(nested[at+1:], 1000)
	}
	requireLittleAllocated[tree](t, nested)
}

// FuzzDecode requires that whatever is accepted from a client is a value that the server could have written itself.
func FuzzDecode(f *testing.F) {
	f.Add(encode(f, everything{Text: "a", ByName: map[string][]int8{"b": {1}}, Nested: [][]uint16{{2}}}))
	f.Add(encode(f, tree{Level: 3, Branches: []tree{{Level: 4}}, Next: &tree{Level: 9}}))
	codecs := []*Codec{codecFor[everything](f), codecFor[tree](f)}
	plain := plainCodecFor[everything](f)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = requireSameReading(t, codecs[0], plain, data)
		for _, codec := range codecs {
			first, second := codec.New(), codec.New()
			if codec.DecodeUntrusted(first, data, nobody) != nil {
				continue
			}
			var encoded Encoded
			if err := codec.EncodeForServer(&encoded, first, 10*len(data)); err != nil {
				t.Fatal(err)
			}
			require.NoError(t, codec.DecodeUntrusted(second, encoded.Bytes, nobody))
			require.Equal(t, reflect.NewAt(codec.Type, first).Interface(), reflect.NewAt(codec.Type, second).Interface())
		}
	})
}

// FuzzPatch takes its second input both as a target and as a patch.
func FuzzPatch(f *testing.F) {
	f.Add([]byte("a long base, in which things move about"), []byte("things move about in a long base"))
	codec := codecFor[[]byte](f)
	f.Fuzz(func(t *testing.T, base, other []byte) {
		diff, err := codec.Diff(base, other)
		require.NoError(t, err)
		patched, err := codec.Patch(base, diff)
		require.NoError(t, err)
		require.Equal(t, string(other), string(patched))
		patched, _ = codec.Patch(base, other)
		require.LessOrEqual(t, len(patched), MaxValueSize)
	})
}

func TestReferencesInAMapStayWithTheirKeys(t *testing.T) {
	type holders struct {
		First  arche.Entity
		ByName map[string]map[int]arche.Entity
	}
	world, codec := arche.NewWorld(), codecFor[holders](t)
	want, got := holders{world.NewEntity(), map[string]map[int]arche.Entity{}}, holders{}
	for _, name := range []string{"c", "a", "long", "bb"} {
		want.ByName[name] = map[int]arche.Entity{1: world.NewEntity(), 1000: {}, -70: world.NewEntity()}
	}
	var encoded, again Encoded
	require.NoError(t, codec.EncodeForServer(&encoded, unsafe.Pointer(&want), 1000))
	require.NoError(t, codec.DecodeEncoded(unsafe.Pointer(&got), &encoded))
	require.Equal(t, want, got)
	require.NoError(t, codec.EncodeForServer(&again, unsafe.Pointer(&got), 1000))
	require.True(t, encoded.Equal(&again))
}
