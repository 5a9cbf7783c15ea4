package delta

// LoadWords is LoadOne for a component that is words already.
func (b *Batch) LoadWords(l *Layout, words []uint64) {
	b.start(l, 1)
	copy(b.Words(0), words)
}
