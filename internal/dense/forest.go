package dense

import "slices"

// Forest links keys to parents, with constant-time moves. It does not look for cycles.
type Forest struct{ links []links }

type links struct{ parent, firstChild, next, previous uint32 }

// Clone returns a copy.
func (f *Forest) Clone() Forest { return Forest{slices.Clone(f.links)} }

// Parent returns 0 for a key without one.
func (f *Forest) Parent(key uint32) uint32 { return At(f.links, key).parent }

// FirstChild returns 0 for a key without children.
func (f *Forest) FirstChild(key uint32) uint32 { return At(f.links, key).firstChild }

// NextSibling returns 0 after the last child.
func (f *Forest) NextSibling(key uint32) uint32 { return f.links[key].next }

// SetParent moves key, with all beneath it, under parent. A parent of 0 detaches it.
func (f *Forest) SetParent(key, parent uint32) {
	if f.Parent(key) == parent {
		return
	}
	Reach(&f.links, max(key, parent))
	node := &f.links[key]
	if node.previous != 0 {
		f.links[node.previous].next = node.next
	} else if node.parent != 0 {
		f.links[node.parent].firstChild = node.next
	}
	if node.next != 0 {
		f.links[node.next].previous = node.previous
	}
	node.parent, node.next, node.previous = parent, 0, 0
	if parent != 0 {
		node.next, f.links[parent].firstChild = f.links[parent].firstChild, key
		if node.next != 0 {
			f.links[node.next].previous = key
		}
	}
}

// AppendChildren appends the keys directly under key.
func (f *Forest) AppendChildren(keys []uint32, key uint32) []uint32 {
	for child := f.FirstChild(key); child != 0; child = f.NextSibling(child) {
		keys = append(keys, child)
	}
	return keys
}

// AppendSubtree appends key and all beneath it, parents before children.
func (f *Forest) AppendSubtree(keys []uint32, key uint32) []uint32 {
	at := len(keys)
	for keys = append(keys, key); at < len(keys); at++ {
		keys = f.AppendChildren(keys, keys[at])
	}
	return keys
}
