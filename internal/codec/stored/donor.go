package stored

import "github.com/sightline/sightline/internal/codec"

// A donor is a value as it was stored. It gives back the fields that narrow left out. One that is nil gives nothing.
type donor struct {
	data   []byte
	narrow *plan
}

func (d *donor) isEmpty() bool { return d == nil || len(d.data) == 0 }

func (d *donor) fields() [][]byte {
	if d.isEmpty() {
		return nil
	}
	return d.narrow.from.split(nil, d.data)
}

type element struct{ key, value []byte }

func (s *shape) elements(data []byte) []element {
	r := codec.Reader{Rest: data}
	list := make([]element, s.count(&r))
	for i := range list {
		list[i].key, list[i].value = s.takeElement(&r, 0)
	}
	return list
}

// donors are the stored elements of a container, by the places of those that it has now.
type donors struct {
	elements []element
	narrow   *plan
}

// elements finds the stored element that each of a container's came from.
func (d *donor) elements(now *shape, data []byte) donors {
	if d.isEmpty() {
		return donors{}
	}
	stored, present := d.narrow.from.elements(d.data), now.elements(data)
	if now.Form == codec.ArrayForm || now.Form == codec.PointerForm {
		return donors{append(stored, make([]element, len(present))...), d.narrow}
	}
	// Elements are compared by what this program knows of them. Narrow has taken these bytes, so it cannot fail.
	places := map[string][]int{}
	for i, e := range stored {
		known, _ := d.narrow.elem.convert(nil, e.value, nil)
		if now.Form == codec.MapForm {
			known, _ = d.narrow.key.convert(nil, e.key, nil)
		}
		places[string(known)] = append(places[string(known)], i)
	}
	found, used := make([]element, len(present)), make([]bool, len(stored))
	var changed []int
	for i, e := range present {
		known := e.value
		if now.Form == codec.MapForm {
			known = e.key
		}
		same := places[string(known)]
		if len(same) == 0 {
			changed = append(changed, i)
			continue
		}
		found[i], used[same[0]], places[string(known)] = stored[same[0]], true, same[1:]
	}
	for _, i := range changed {
		if now.Form != codec.MapForm && i < len(stored) && !used[i] {
			found[i] = stored[i]
		}
	}
	return donors{found, d.narrow}
}

func (d donors) ofKey(place int) *donor {
	if d.elements == nil {
		return nil
	}
	return &donor{d.elements[place].key, d.narrow.key}
}

func (d donors) ofValue(place int) *donor {
	if d.elements == nil {
		return nil
	}
	return &donor{d.elements[place].value, d.narrow.elem}
}
