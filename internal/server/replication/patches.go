package replication

import "github.com/sightline/sightline/internal/schema"

// patches keeps one tick's differences between stored values, for the next receiver with the same base.
type patches struct {
	tick uint64
	// Versions without references share their memory among receivers, so their first bytes name them.
	made map[[2]*byte][]byte
	off  bool
}

// SendValuesWhole has the receivers that borrow the scratch make no patches.
func (s *Scratch) SendValuesWhole() { s.patches.off = true }

// between returns false if the value is no longer than its difference. Only a game's own functions can fail, by not
// reading what they wrote: the value then goes whole, and the client says so.
func (p *patches) between(tick uint64, column *schema.Column, base, target []byte) ([]byte, bool) {
	if p.off || len(base) == 0 || len(target) == 0 {
		return nil, false
	}
	if p.tick != tick {
		p.tick = tick
		clear(p.made)
	}
	key := [2]*byte{&base[0], &target[0]}
	patch, known := p.made[key]
	if !known {
		var err error
		patch, err = column.Codec.Diff(base, target)
		if err != nil {
			patch = target
		}
		if column.Audience != schema.Owner {
			if p.made == nil {
				p.made = map[[2]*byte][]byte{}
			}
			p.made[key] = patch
		}
	}
	return patch, len(patch) < len(target)
}
