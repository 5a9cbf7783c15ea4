package codec

import (
	"slices"
)

// maxGuesses bounds each of the two searches of DescribeFormer. Each guess is a small chance that a checksum matches by accident.
const maxGuesses = 2048

// DescribeFormer is for data that kept only a type's name and a checksum of its Layout. It looks for that layout among
// those that the type would have had with fewer of its own fields, and then with those in another order. It returns nil if none matches.
func (x *Exact) DescribeFormer(name string, matches func(layout string) bool) Description {
	for _, reordered := range []bool{false, true} {
		s := fieldSearch{root: x.root, name: name, matches: matches, reordered: reordered, guesses: maxGuesses}
		for count := len(x.root.members); count >= 0; count-- {
			if places, found := s.extend(nil, count); found {
				description := x.Describe()
				description[0].Fields = pick(description[0].Fields, places)
				return description
			}
		}
	}
	return nil
}

type fieldSearch struct {
	root      *node
	name      string
	matches   func(layout string) bool
	reordered bool
	guesses   int
}

// extend tries each way to add fields to those chosen, until there are count.
func (s *fieldSearch) extend(chosen []int, count int) (places []int, found bool) {
	if len(chosen) == count {
		s.guesses--
		return chosen, s.matches(s.layout(chosen))
	}
	first, last := 0, len(s.root.members)-1
	if !s.reordered {
		last -= count - len(chosen) - 1
		if len(chosen) > 0 {
			first = chosen[len(chosen)-1] + 1
		}
	}
	for place := first; place <= last && s.guesses > 0 && !found; place++ {
		if !slices.Contains(chosen, place) {
			places, found = s.extend(append(chosen, place), count)
		}
	}
	return places, found
}

func (s *fieldSearch) layout(places []int) string {
	former, l := *s.root, layout{seen: map[nodeKey]bool{}}
	former.members = pick(former.members, places)
	l.addExactOnce(s.name, &former)
	return l.String()
}

func pick[T any](list []T, places []int) (picked []T) {
	for _, place := range places {
		picked = append(picked, list[place])
	}
	return picked
}
