package lobby

import "sync"

// departures numbers the leaves of identities, and remembers the last few thousand. All rooms share one.
type departures struct {
	mu   sync.Mutex
	last uint64
	// recent and older have each identity's last number. Those up to forgotten are in neither.
	recent, older      map[string]uint64
	rotated, forgotten uint64
}

const departuresPerMap = 4096

func (d *departures) count() uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.last
}

func (d *departures) note(identity string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.recent == nil || len(d.recent) == departuresPerMap {
		d.recent, d.older = map[string]uint64{}, d.recent
		d.rotated, d.forgotten = d.last, d.rotated
	}
	d.last++
	d.recent[identity] = d.last
}

// since reports whether an identity may have left after so many departures.
func (d *departures) since(count uint64, identity string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return max(d.forgotten, d.recent[identity], d.older[identity]) > count
}
