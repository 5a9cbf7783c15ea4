package save

import "slices"

// Ties are what an entity is to players, by their identities. A save holds them as a stored value, and so does a world for
// the players who are not in the game. The lists are sorted, and are replaced rather than changed, so copies may share them.
type Ties struct {
	// In a world, Owner counts only until the game takes the entity from ecs.AbsentPlayer.
	Owner, Pawn    string
	Hidden, Listed []string
	// Unclaimed is set only in a save, for an entity that the game itself gave to ecs.AbsentPlayer.
	Unclaimed bool
}

func (t *Ties) isEmpty() bool {
	return t.Owner == "" && t.Pawn == "" && len(t.Hidden)+len(t.Listed) == 0 && !t.Unclaimed
}

// identities may visit one twice. The loop may replace the lists.
func (t Ties) identities(yield func(string) bool) {
	for _, list := range [...][]string{{t.Owner, t.Pawn}, t.Hidden, t.Listed} {
		for _, identity := range list {
			if identity != "" && !yield(identity) {
				return
			}
		}
	}
}

// add leaves the lists to be sorted. They must not be shared.
func (t *Ties) add(identity string, share tie) {
	if share.owner {
		t.Owner = identity
	}
	if share.pawn {
		t.Pawn = identity
	}
	if share.hidden {
		t.Hidden = append(t.Hidden, identity)
	}
	if share.listed {
		t.Listed = append(t.Listed, identity)
	}
}

// unshare makes add copy a list before it appends.
func (t *Ties) unshare() { t.Hidden, t.Listed = slices.Clip(t.Hidden), slices.Clip(t.Listed) }

func (t *Ties) sort() { t.Hidden, t.Listed = sortedSet(t.Hidden), sortedSet(t.Listed) }

// sortedSet does not write to a list that is one already.
func sortedSet(list []string) []string {
	if !slices.IsSorted(list) {
		slices.Sort(list)
	}
	return slices.Compact(list)
}

// A tie is one identity's share of some Ties.
type tie struct{ owner, pawn, hidden, listed bool }

// take removes an identity's share, and returns it.
func (t *Ties) take(identity string) (share tie) {
	share.owner, share.pawn = t.Owner == identity, t.Pawn == identity
	if share.owner {
		t.Owner = ""
	}
	if share.pawn {
		t.Pawn = ""
	}
	t.Hidden, share.hidden = without(t.Hidden, identity)
	t.Listed, share.listed = without(t.Listed, identity)
	return share
}

func without(list []string, identity string) (rest []string, found bool) {
	at, found := slices.BinarySearch(list, identity)
	if !found {
		return list, false
	}
	return slices.Concat(list[:at], list[at+1:]), true
}
