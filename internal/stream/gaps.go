package stream

// gaps is what a client has learned of missing parts. It has no clock: time is the frames that came after a gap.
type gaps struct {
	// Parts up to judged have been counted as lost or not. run is how many in a row were lost.
	judged, run   uint64
	lost          uint8
	partsPerFrame uint64
	// lateness is the most frames by which a part has lately been overtaken, in 1/lateFading.
	lateness uint64
}

const (
	// leastPatience is how many frames must pass a missing part before it is given up.
	leastPatience, mostPatience = 2, 24
	// lateFading is how many parts take one frame off the lateness.
	lateFading = 512
	// longestCountedRun keeps an outage from passing for heavy loss.
	longestCountedRun = 6
)

func (a *Assembler) noteLate(sequence uint64) {
	if part := a.find(sequence); part != nil && !part.restored {
		return // a repeat
	}
	frames := uint64(0)
	for later := sequence + 1; later <= a.newest && frames < mostPatience; later++ {
		frames += a.framesEndedBy(later)
	}
	a.lateness = max(a.lateness, (frames+1)*lateFading)
}

func (a *Assembler) framesEndedBy(sequence uint64) uint64 {
	if part := a.symbol(sequence); part != nil && part.flags()&moreFlag == 0 {
		return 1
	}
	return 0
}

func (a *Assembler) patience() uint64 { return leastPatience + a.lateness/lateFading }

// countLosses judges the parts that are too old to be merely late.
func (a *Assembler) countLosses() {
	grace := min((a.patience()+2)*max(a.partsPerFrame, 1), uint64(len(a.held)/2))
	if a.newest > a.judged+heldParts {
		a.judged = a.newest - heldParts
	}
	for ; a.judged+grace < a.newest; a.judged++ {
		a.lateness -= min(a.lateness, 1)
		if part := a.find(a.judged + 1); part != nil && !part.restored {
			a.run = 0
		} else if a.run < longestCountedRun {
			a.run, a.lost = a.run+1, a.lost+1
		}
	}
}

// Losses returns how many parts have been judged, and the low bits of the count of those that never came.
func (a *Assembler) Losses() (judged uint64, lost uint8) { return a.judged, a.lost }

// givenUp returns the newest missing part that neither a late packet nor parity is likely to bring, or 0.
func (a *Assembler) givenUp() uint64 {
	frames, missingInARow := uint64(0), uint64(0)
	for sequence := a.newest; sequence > a.consumed; sequence-- {
		if a.symbol(sequence) != nil {
			frames, missingInARow = frames+a.framesEndedBy(sequence), 0
			continue
		}
		patience := a.patience()
		if a.solver.Mentions(sequence) {
			patience = max(patience, longestReach+1)
		}
		// A long run of missing parts took at least as many ticks as it has frames.
		missingInARow++
		if frames+missingInARow/max(a.partsPerFrame, 1)/2 >= patience || missingInARow > MaxParts {
			return sequence
		}
	}
	return 0
}
