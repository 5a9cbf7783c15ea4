package delta

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

var fieldChoices = []reflect.StructField{
	{Type: reflect.TypeFor[bool]()}, {Type: reflect.TypeFor[int8]()}, {Type: reflect.TypeFor[uint16]()},
	{Type: reflect.TypeFor[int32]()}, {Type: reflect.TypeFor[uint64]()}, {Type: reflect.TypeFor[[2]int]()},
	{Type: reflect.TypeFor[int16](), Tag: `sightline:"min=-40,max=900"`},
	{Type: reflect.TypeFor[uint64](), Tag: `sightline:"min=3,max=77"`},
	{Type: reflect.TypeFor[[3]float32]()}, {Type: reflect.TypeFor[float64]()},
	{Type: reflect.TypeFor[[3]float32](), Tag: `sightline:"step=0.01"`},
	{Type: reflect.TypeFor[[2]float64](), Tag: `sightline:"step=0.25"`},
	{Type: reflect.TypeFor[float32](), Tag: `sightline:"min=0.1,max=30.3,step=0.5"`},
	{Type: reflect.TypeFor[float32](), Tag: `sightline:"angle=degrees,precision=1"`},
	{Type: reflect.TypeFor[float64](), Tag: `sightline:"angle=radians,precision=0.1,positive"`},
	{Type: reflect.TypeFor[[4]float32](), Tag: `sightline:"quaternion,precision=0.3"`},
	{Type: reflect.TypeFor[[4]float64](), Tag: `sightline:"quaternion,precision=0.01"`},
}

type place struct{ X, Y float32 }

func compile(t testing.TB, typ reflect.Type) *Layout {
	draft := schema.Draft{Transform: schema.Transform{Type: reflect.TypeFor[place](), Axes: []string{"X", "Y"}}}
	draft.AddColumn(typ, false)
	compiled, err := draft.Compile(reflect.TypeFor[uint32](), reflect.TypeFor[uint16]())
	require.NoError(t, err)
	return NewLayout(compiled.Column(typ).Plan)
}

func randomType(random *rand.Rand) reflect.Type {
	fields := make([]reflect.StructField, 1+random.IntN(6))
	for i := range fields {
		fields[i] = fieldChoices[random.IntN(len(fieldChoices))]
		fields[i].Name = string(rune('A' + i))
	}
	return reflect.StructOf(fields)
}

var oddFloats = []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), 1e-120, 1e120, -3e15, 1e9, 0.125, 30.3, 0.1}

// disturb moves every number in a value by about scale, and now and then to anywhere.
func disturb(random *rand.Rand, v reflect.Value, scale float64) {
	by, wild := random.NormFloat64()*scale, random.IntN(60) == 0
	switch {
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			disturb(random, field, scale)
		}
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			disturb(random, v.Index(i), scale)
		}
	case v.Kind() == reflect.Bool:
		v.SetBool(v.Bool() != wild)
	case v.CanFloat() && wild:
		v.SetFloat(oddFloats[random.IntN(len(oddFloats))])
	case v.CanFloat() && math.Abs(v.Float()) < 1e6:
		v.SetFloat(v.Float() + by)
	case v.CanFloat():
		v.SetFloat(by)
	case v.CanInt() && wild:
		v.SetInt(int64(random.Uint64()))
	case v.CanInt():
		v.SetInt(v.Int() + int64(by))
	case wild:
		v.SetUint(random.Uint64())
	default:
		v.SetUint(v.Uint() + uint64(int64(by)))
	}
}

const testSlots = 64

// testColumn is one component of every slot, with the rows that the kernels, plain Go and a reader each keep.
type testColumn struct {
	layout      *Layout
	values      reflect.Value
	place       int
	fast, plain []uint64
	mirror      Column
}

func (c *testColumn) row(cells []uint64, slot uint32) Row {
	return cells[int(slot)*c.layout.RowWidth():]
}

func (c *testColumn) change(t *testing.T, random *rand.Rand, fast, plain *Records) {
	values := Values{Column: c.values.UnsafePointer(), Size: int(c.values.Type().Elem().Size())}
	to := Targets{Place: c.place}
	for slot := uint32(1); slot < testSlots; slot++ {
		if random.IntN(4) > 0 {
			disturb(random, c.values.Index(int(slot)), []float64{0, 0.01, 2, 500}[slot%4])
			values.Indexes, to.Starts = append(values.Indexes, slot), append(to.Starts, slot*uint32(c.layout.RowWidth()))
		}
	}
	to.Slots = values.Indexes
	var batch Batch
	var clamped uint64
	batch.Load(c.layout, &values, func(n int, _ error) { clamped |= 1 << n })
	want := make([]uint64, c.layout.fields)
	for n := range values.Indexes {
		err := c.layout.Plan.Load(values.At(n), want)
		if !slices.Equal(want, batch.Words(n)) || (err != nil) != (clamped>>n&1 != 0) {
			require.Failf(t, "loaded wrongly", "%+v: want %v, %v; got %v", c.values.Index(int(to.Slots[n])), want, err, batch.Words(n))
		}
	}
	to.Cells = c.fast
	batch.Record(fast, &to)
	to.Cells = c.plain
	batch.recordGo(plain, &to)
	require.True(t, slices.Equal(c.plain, c.fast), "the rows of %v", c.values.Type())
}

// store checks the kernel and its twin against the plan.
func (c *testColumn) store(t *testing.T) {
	var got, twin, want reflect.Value
	for _, values := range []*reflect.Value{&got, &twin, &want} {
		*values = reflect.MakeSlice(c.values.Type(), testSlots, testSlots)
	}
	at := func(values reflect.Value, slot uint32) unsafe.Pointer {
		return values.Index(int(slot)).Addr().UnsafePointer()
	}
	var batch Stores
	for slot := range uint32(testSlots) {
		batch.Add(slot, at(got, slot))
		words := c.layout.Words(c.mirror.Rows.Row(slot))
		require.NoError(t, c.layout.Plan.Store(at(want, slot), words))
	}
	require.NoError(t, c.mirror.Store(&batch))
	for slot := range uint32(testSlots) {
		batch.Add(slot, at(twin, slot))
	}
	require.NoError(t, c.mirror.storeWith(&batch, true))
	size := testSlots * int(c.values.Type().Elem().Size())
	for _, values := range []reflect.Value{got, twin} {
		require.Equal(t, unsafe.Slice((*byte)(want.UnsafePointer()), size), unsafe.Slice((*byte)(values.UnsafePointer()), size), "%v", got.Type())
	}
}

func TestKernelsAgreeWithGoAndRecordsDecode(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		var fast, plain Records
		columns := make([]testColumn, 3)
		for i, place := range []int{0, 1 + random.IntN(3), 4 + random.IntN(100)} {
			typ := randomType(random)
			c := &columns[i]
			*c = testColumn{layout: compile(t, typ), place: place, values: reflect.MakeSlice(reflect.SliceOf(typ), testSlots+8, testSlots+8)}
			for _, cells := range []*[]uint64{&c.fast, &c.plain} {
				*cells = make([]uint64, testSlots*c.layout.RowWidth()+3)
			}
			fast.Admit(c.layout)
			c.mirror = Column{Layout: c.layout, Rows: dense.Rows{Width: c.layout.RowWidth()}}
			for slot := range uint32(testSlots) {
				c.mirror.Rows.Add(slot)
			}
		}
		fast.Fit(testSlots)
		plain.Fit(testSlots)
		decoder := newDecoder(columns)
		for tick := uint64(2); tick < 14; tick++ {
			decoder.Tick = tick
			fast.Open(tick)
			plain.Open(tick)
			for i := range columns {
				columns[i].change(t, random, &fast, &plain)
			}
			mirrorRecords(t, columns, decoder, copyAll(t, random, &fast, &plain))
		}
		for _, c := range columns {
			c.store(t)
		}
		columns[0].change(t, random, &fast, &plain)
		require.Contains(t, fast.BySlot, Reshaped, "a second change in one tick")
		copyAll(t, random, &fast, &plain)
	}
}

// copyAll writes every slot's record both ways, after a few bits that are not returned.
func copyAll(t *testing.T, random *rand.Rand, fast, plain *Records) *wire.Reader {
	slots := make([]uint32, testSlots)
	for slot := range slots {
		slots[slot] = uint32(slot)
	}
	var got, want wire.Writer
	lead := uint(random.IntN(8))
	got.Bits(0xff, lead)
	want.Bits(0xff, lead)
	fast.Copy(&got, dense.Bits{math.MaxUint64}, slots)
	plain.copyGo(&want, dense.Bits{math.MaxUint64}, slots)
	require.Equal(t, want.Bytes(), got.Bytes())
	require.Equal(t, plain.Reshaped, fast.Reshaped)

	random.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
	gotIDs, wantIDs := dense.Bits{0}, dense.Bits{0}
	FindIDs(gotIDs, slots, fast.Changed)
	findIDsGo(wantIDs, slots, plain.Changed)
	require.Equal(t, wantIDs, gotIDs)

	var r wire.Reader
	r.Reset(got.Bytes())
	r.Skip(lead)
	return &r
}

// newDecoder gives every entity all the components up to the last column's, though only the columns change.
func newDecoder(columns []testColumn) *Decoder {
	d := &Decoder{Columns: make([]*Column, columns[len(columns)-1].place+1), Entities: make([]Entity, testSlots)}
	for i := range columns {
		d.Columns[columns[i].place] = &columns[i].mirror
	}
	for slot := range d.Entities {
		for rank := range d.Columns {
			d.Entities[slot].Shape.Toggle(rank)
		}
	}
	return d
}

func mirrorRecords(t *testing.T, columns []testColumn, d *Decoder, r *wire.Reader) {
	slots := make([]uint32, testSlots)
	for slot := range slots {
		slots[slot], d.Entities[slot].UpdatedAt = uint32(slot), d.Tick-1
	}
	d.ReadActive(r, slots)
	for slot := range uint32(testSlots) {
		for _, c := range columns {
			if want, got := c.layout.Words(c.row(c.fast, slot)), c.layout.Words(c.mirror.Rows.Row(slot)); !slices.Equal(want, got) {
				require.Equal(t, want, got, "%v", c.values.Type())
			}
		}
	}
	require.NoError(t, r.Finish())
}

func TestASteadyAngleCostsOneBitAcrossItsWrap(t *testing.T) {
	type spinner struct {
		Yaw float64 `sightline:"angle=degrees,precision=1"`
	}
	layout := compile(t, reflect.TypeFor[spinner]())
	var records Records
	var batch Batch
	records.Admit(layout)
	records.Fit(64)
	to := Targets{Cells: make([]uint64, layout.RowWidth()+3), Starts: []uint32{0}, Slots: []uint32{1}}
	for tick := uint64(1); tick < 40; tick++ {
		records.Open(tick)
		require.NoError(t, batch.LoadOne(layout, unsafe.Pointer(&spinner{45 * float64(tick)})))
		batch.Record(&records, &to)
		var w wire.Writer
		records.Write(&w, records.BySlot[1])
		if tick > 1 {
			require.Equal(t, 2+1, w.Len(), "the head and one bit, at tick %d", tick)
		}
	}
}
