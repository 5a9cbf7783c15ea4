package replica

// shareAll is for a game with its own test of sight, which runs on gateways and may read anything. Every part of an
// entity then goes wherever the entity does. The kinds keep their numbers, so stored records read the same either way.
func (ks *kinds) shareAll() {
	for _, k := range ks.all {
		k.goes, k.bit = everywhere, 0
	}
	for _, k := range ks.twinned {
		k.twin.goes, k.twin = withAuthority, nil // a stored record may have it
	}
	for _, k := range ks.carried {
		if k.home == inStore {
			ks.stored = append(ks.stored, k)
		}
	}
	ks.private, ks.carried, ks.twinned = nil, nil, nil
}
