package spatial

// maskWithinGo sets a bit for each of the first 8*eights lanes whose squared distance from the centre is at most limit.
func maskWithinGo(x, y *[lanes]float64, eights int, centreX, centreY, limit float64) (mask uint64) {
	for lane := min(8*eights, lanes) - 1; lane >= 0; lane-- {
		var inside uint64
		if sumOfSquares(x[lane]-centreX, y[lane]-centreY) <= limit {
			inside = 1
		}
		mask = mask<<1 | inside
	}
	return mask
}

// maskInBoxGo sets a bit for each of the first 8*eights lanes that is in box.
func maskInBoxGo(x, y *[lanes]float64, eights int, box *Box) (mask uint64) {
	for lane := range min(8*eights, lanes) {
		if box.contains(x[lane], y[lane]) {
			mask |= 1 << lane
		}
	}
	return mask
}
