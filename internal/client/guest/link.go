package guest

import "github.com/sightline/sightline/internal/stream"

// linkMeter measures a connection for the game's stats.
type linkMeter struct {
	updates, helloAt uint64
	// handshake is how many updates the first frame took to come.
	handshake uint64
	// sent and lost count recent packets from the server, and judged and lastLost are the stream's own counts.
	sent, lost float64
	judged     uint64
	lastLost   uint8
}

func (l *linkMeter) noteHello() { *l = linkMeter{updates: l.updates, helloAt: l.updates} }

func (l *linkMeter) noteWelcome() { l.handshake = l.updates - l.helloAt }

func (l *linkMeter) update(a *stream.Assembler) {
	const remembered = 1024 // packets
	judged, lost := a.Losses()
	l.sent, l.lost = l.sent+float64(judged-l.judged), l.lost+float64(lost-l.lastLost)
	l.judged, l.lastLost = judged, lost
	if l.sent > remembered {
		l.sent, l.lost = l.sent/2, l.lost/2
	}
}

// RoundTrip is in ticks. For a client whose replies get no echo, it is that of the handshake.
func (g *Guest) RoundTrip() float64 {
	if ticks, measured := g.Predictor.RoundTrip(); measured {
		return ticks
	}
	return float64(g.link.handshake)
}
