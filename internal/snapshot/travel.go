package snapshot

// Travel is how a position of plain axes moved over some ticks: the sum of its strides, and whether its height changed.
// A stride is the most steps that it went along any axis in one tick.
type Travel uint16

const (
	rose Travel = 1
	// LongTravel stands for any stride of as many steps or more. The history's strides add up without overflow.
	LongTravel = 1<<15/HistoryTicks - 1
)

func newTravel(steps, rise uint64) Travel { return Travel(steps<<1 | -rise>>63) }

// Steps bounds how far any axis now is from any value that it had, if it is less than LongTravel.
func (t Travel) Steps() uint64 { return uint64(t >> 1) }

// Rose reports whether the height changed.
func (t Travel) Rose() bool { return t&rose != 0 }

// addTravels adds four of them to four, each in 16 bits of a word.
func addTravels(a, b uint64) uint64 { return a + b - a&b&(uint64(rose)*0x0001000100010001) }

// Lows are the low 16 bits of the words of a position's axes, from X up.
type Lows uint64

// LowBits is how many each axis has.
const LowBits = 16

func newLows(x, y, height uint64) Lows {
	return Lows(uint16(x)) | Lows(uint16(y))<<LowBits | Lows(uint16(height))<<(2*LowBits)
}
