package codec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tagged makes a struct whose one field has the memory of a T.
func tagged[T any](tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`sightline:"` + tag + `"`)}})
}

// sender returns a function that sends a tagged value both as a component and as a message, which must agree.
func sender[T comparable](t *testing.T, tag string) func(T) (got T, words []uint64, clamped error) {
	plan, err := flatten("T", tagged[T](tag))
	require.NoError(t, err)
	codec, err := New(tagged[T](tag), nil)
	require.NoError(t, err)
	return func(value T) (got T, words []uint64, clamped error) {
		words = make([]uint64, len(plan.Fields))
		clamped = plan.Load(unsafe.Pointer(&value), words)
		require.NoError(t, plan.Store(unsafe.Pointer(&got), words))

		var encoded Encoded
		var decoded T
		alsoClamped, err := codec.Encode(&encoded, unsafe.Pointer(&value), 100)
		require.NoError(t, err)
		require.NoError(t, codec.DecodeUntrusted(unsafe.Pointer(&decoded), encoded.Bytes, nil))
		require.True(t, got == decoded && (clamped == nil) == (alsoClamped == nil), "%v arrives as %v and as %v", value, got, decoded)
		return got, words, clamped
	}
}

func degreesBetween[F float32 | float64](a, b [4]F) float64 {
	var lengthA, lengthB, apart, opposite float64
	for i := range a {
		lengthA, lengthB = math.Hypot(lengthA, float64(a[i])), math.Hypot(lengthB, float64(b[i]))
	}
	for i := range a {
		x, y := float64(a[i])/lengthA, float64(b[i])/lengthB
		apart, opposite = math.Hypot(apart, x-y), math.Hypot(opposite, x+y)
	}
	return 4 * math.Asin(min(apart, opposite)/2) * 180 / math.Pi
}

func checkQuaternions[F float32 | float64](t *testing.T, scales ...float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, precision := range []float64{finestPrecision, 0.3, 5, coarsestPrecision} {
		send, worst := sender[[4]F](t, fmt.Sprint("quaternion,precision=", precision)), 0.0
		for i := range 1500 {
			var q, opposite [4]F
			realPart := []float64{1, 0, 1e-4, 30}[i%4] // the error is greatest near no rotation
			for j, weight := range []float64{float64(random.IntN(3)), 1, 1, realPart} {
				q[j] = F(random.NormFloat64()*weight*scales[i%len(scales)]) + 0 // never -0
				opposite[j] = 0 - q[j]
			}
			got, words, clamped := send(q)
			require.NoError(t, clamped)
			_, sameWords, _ := send(opposite)
			require.Equal(t, words, sameWords, q)
			require.InDelta(t, 1, float64(got[0]*got[0]+got[1]*got[1]+got[2]*got[2]+got[3]*got[3]), 1e-6)
			worst = max(worst, degreesBetween(q, got))
		}
		assert.LessOrEqual(t, worst, precision)
		assert.Greater(t, worst, 0.7*precision, "the steps are finer than they need be")
	}
}

func TestAQuaternionArrivesWithinItsPrecision(t *testing.T) {
	checkQuaternions[float32](t, 1, 1e-30, 1e30)
	checkQuaternions[float64](t, 1, 1e-300, 1e300)
}

func TestAQuaternionThatIsNoRotationArrivesAsTheIdentity(t *testing.T) {
	send := sender[[4]float64](t, "quaternion,precision=1")
	for _, part := range []float64{0, math.NaN(), math.Inf(-1)} {
		got, _, clamped := send([4]float64{1: part})
		assert.Equal(t, [4]float64{3: 1}, got)
		assert.Equal(t, part != 0, clamped != nil)
	}
}

func TestTheRealPartIsFoundByName(t *testing.T) {
	type nested struct {
		W float32
		V [3]float32
	}
	type number struct{ Real, Imag, Jmag, Kmag float64 }
	first, _, _ := sender[nested](t, "quaternion,precision=1")(nested{})
	assert.Equal(t, nested{W: 1}, first)
	second, _, _ := sender[[2]number](t, "quaternion,precision=1")([2]number{{}, {Jmag: -2}})
	assert.Equal(t, [2]number{{Real: 1}, {Jmag: 1}}, second)
}

func TestAnAngleWrapsAndArrivesWithinItsPrecision(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for tag, c := range map[string]struct{ lowest, turn float64 }{
		"angle=degrees": {-180, 360}, "angle=degrees,positive": {0, 360},
		"angle=radians": {-math.Pi, 2 * math.Pi}, "angle=radians,positive": {0, 2 * math.Pi},
	} {
		for _, precision := range []float64{finestPrecision, 180.0 / 256, 1, coarsestPrecision} {
			send := sender[float32](t, fmt.Sprint(tag, ",precision=", precision))
			for i := range 300 {
				angle := float32([]float64{random.NormFloat64(), float64(i-150) / 2, random.NormFloat64() * 1e6}[i%3] * c.turn)
				got, _, clamped := send(angle)
				require.NoError(t, clamped)
				require.True(t, got >= float32(c.lowest) && got < float32(c.lowest+c.turn), "%s: %v", tag, got)
				require.LessOrEqual(t, math.Abs(math.Remainder(float64(got)-float64(angle), c.turn))*360/c.turn, precision)
			}
			got, _, clamped := send(float32(math.Inf(1)))
			require.ErrorContains(t, clamped, "T.F is +Inf")
			require.Zero(t, got)
		}
	}
}

func TestARotationTagThatCannotApplyIsRefused(t *testing.T) {
	type mixed struct {
		X, Y, Z float32
		W       float64
	}
	for _, typ := range []reflect.Type{
		tagged[[3]float32]("quaternion,precision=1"), tagged[[4]int32]("quaternion,precision=1"), tagged[mixed]("quaternion,precision=1"),
		tagged[[4]float32]("quaternion"), tagged[[4]float32]("quaternion,precision=0"), tagged[[4]float32]("quaternion,precision=1,step=1"),
		tagged[int]("angle=degrees,precision=1"), tagged[float32]("angle=turns,precision=1"), tagged[float32]("angle=degrees,precision=NaN"),
		tagged[float32]("precision=1"), tagged[float32]("step=1,positive"), tagged[float32]("angle=degrees,precision=1,min=0,max=9"),
	} {
		_, err := flatten("T", typ)
		assert.ErrorContains(t, err, "T.F", typ)
		_, err = New(typ, nil)
		assert.ErrorContains(t, err, ".F", typ)
	}
}
