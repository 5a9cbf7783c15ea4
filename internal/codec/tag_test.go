package codec

import (
	"reflect"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withWholeTag(tag reflect.StructTag) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[int](), Tag: tag}})
}

func TestATagThatCannotApplyIsRefused(t *testing.T) {
	type overridden struct {
		X float32 `sightline:"step=1"`
	}
	for _, typ := range []reflect.Type{
		tagged[int]("min=0,max=9,max=99"), tagged[int](""), tagged[int]("-,"), tagged[int]("-,min=0,max=1"), tagged[int]("send"),
		tagged[int]("min=NaN,max=1"), tagged[int]("min=0.2,max=0.8"), tagged[float32]("min=0,max=1e39,step=1e30"),
		tagged[float64]("min=0.1,max=0.1,step=1"), tagged[float64]("min=0,max=Inf,step=1"),
		tagged[arche.Entity]("min=0,max=9"), tagged[[]arche.Entity]("step=1"), tagged[string]("min=0,max=9"), tagged[struct{}]("step=1"),
		tagged[map[int]string]("min=0,max=9"), tagged[overridden]("step=2"), tagged[[]string]("maxlen=2,step=1"),
		tagged[int]("maxlen=3"), tagged[[4]byte]("maxlen=3"), tagged[[]int]("maxlen=3/3"),
		tagged[string]("maxlen=0"), tagged[string]("maxlen=-1"), tagged[string]("maxlen=1.5"), tagged[string]("maxlen=9999999999"),
		withWholeTag(`sightline:-`), withWholeTag(`sightline: "-"`), withWholeTag(`sightline:"-`), withWholeTag(`Sightline:"-"`),
		withWholeTag(`sightline="-"`), withWholeTag(`json:"f",sightline:"-"`), withWholeTag(`json:f sightline:"-"`),
		withWholeTag(`json:"f sightline:"-"`), withWholeTag(`sightline:"min=0,max=1" sightline:"-"`), withWholeTag(`sightline:"\-"`),
	} {
		_, err := walkSent("T", typ)
		assert.ErrorContains(t, err, "T.F", typ)
	}
	for _, tag := range []reflect.StructTag{`json:"sightline"`, `not a tag`, `json:"f,omitempty"  sightline:"-" `} {
		_, err := walkSent("T", withWholeTag(tag))
		assert.NoError(t, err)
	}
}

// requireLengthLimit sends both values with and without the tag, as an honest side and a lying one would.
func requireLengthLimit[T any](t *testing.T, tag string, fits, tooLong T) {
	limited, err := New(tagged[T](tag), nil)
	require.NoError(t, err)
	var got T
	require.NoError(t, limited.CheckSize(unsafe.Pointer(&fits)))
	require.NoError(t, limited.EncodeForServer(&Encoded{}, unsafe.Pointer(&fits), 100))
	require.NoError(t, limited.DecodeUntrusted(unsafe.Pointer(&got), encode(t, fits), nobody))
	require.Equal(t, fits, got)

	_, err = limited.Encode(&Encoded{}, unsafe.Pointer(&tooLong), 100)
	for _, err := range []error{
		err, limited.CheckSize(unsafe.Pointer(&tooLong)),
		limited.Decode(unsafe.Pointer(&got), encode(t, tooLong), nobody), limited.DecodeUntrusted(unsafe.Pointer(&got), encode(t, tooLong), nobody),
	} {
		require.ErrorContains(t, err, "past its maxlen", tag)
	}
}

func TestMaxlenHoldsOnBothSides(t *testing.T) {
	type names struct{ First, Last string }
	requireLengthLimit(t, "maxlen=3", "abc", "abcd")
	requireLengthLimit(t, "maxlen=1", []byte{1}, []byte{1, 2})
	requireLengthLimit(t, "maxlen=1", new("a"), new("ab"))
	requireLengthLimit(t, "maxlen=1", [2]string{"a", "b"}, [2]string{"a", "bc"})
	requireLengthLimit(t, "maxlen=1", []string{"any length"}, []string{"", ""})
	requireLengthLimit(t, "maxlen=1", map[int]bool{1: true}, map[int]bool{1: true, 2: true})
	requireLengthLimit(t, "maxlen=9/2", map[string]int{"ab": 1}, map[string]int{"abc": 1})
	requireLengthLimit(t, "maxlen=2/9", []names{{"long name", "long name"}}, []names{{"long name", "longer name"}, {"long name", "long name"}})
}

func TestAFieldsOwnMaxlenKeepsAnInheritedStep(t *testing.T) {
	type path struct {
		Heights []float32 `sightline:"maxlen=4"`
	}
	root, err := walkSent("T", tagged[path]("step=0.5"))
	require.NoError(t, err)
	require.NotNil(t, root.find(func(n *node) bool { return n.maxLength == 4 && n.elem.field.StepsPerUnit == 2 }))
}

func TestKeysThatATagWouldMergeAreRefused(t *testing.T) {
	type cell struct {
		X float32 `sightline:"step=1"`
	}
	value := map[cell]int{{0.1}: 1, {0.2}: 2}
	_, err := codecFor[map[cell]int](t).Encode(&Encoded{}, unsafe.Pointer(&value), 100)
	require.ErrorContains(t, err, "two keys")
}
