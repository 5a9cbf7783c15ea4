package stream

// SenderAfter makes a Sender whose first part follows last, for a connection that has carried another stream.
func SenderAfter(last uint64) Sender { return Sender{sent: last, seen: last} }

// AssemblerAfter makes the other end, which ignores the parts up to last.
func AssemblerAfter(last uint64) Assembler {
	return Assembler{before: last, consumed: last, newest: last, gaps: gaps{judged: last}}
}
