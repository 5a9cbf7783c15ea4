package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// A patch alternates new bytes with copies from the base: count, bytes, count, offset, and so on. Each offset is
// relative to where the last copy ended. A value grows by no more than the length of its patch, so that a few bytes
// cannot blow it up.

const (
	// shortestCopy is the length at which a copy is surely shorter than the bytes themselves.
	shortestCopy = 8
	// indexStride thins the index of the base. A long run is still found, and then followed back to its start.
	indexStride = 4
	nearby      = 96
)

// AppendPatch appends what turns base into target.
func AppendPatch(patch, base, target []byte) []byte {
	finder := copyFinder{base: base}
	written, copiedTo := 0, 0 // how far the patch has come in target and in base
	for at, uncopied := 0, len(base); at+shortestCopy <= len(target) && uncopied >= shortestCopy; {
		from, length := finder.find(target[at:], copiedTo+at-written, at-written >= shortestCopy)
		if length < shortestCopy {
			at++
			continue
		}
		for at > written && from > 0 && base[from-1] == target[at-1] {
			at, from, length = at-1, from-1, length+1
		}
		length = min(length, uncopied)
		patch = append(binary.AppendUvarint(patch, uint64(at-written)), target[written:at]...)
		patch = binary.AppendVarint(binary.AppendUvarint(patch, uint64(length)), int64(from-copiedTo))
		at, uncopied = at+length, uncopied-length
		written, copiedTo = at, from+length
	}
	return append(binary.AppendUvarint(patch, uint64(len(target)-written)), target[written:]...)
}

type copyFinder struct {
	base []byte
	// index has places in the base by a hash of what starts there. It is made only if something has shifted, which an
	// edit in place never does.
	index []uint32
}

// find looks for the start of rest in the base: at expected, and if that fails and search is set, anywhere.
func (f *copyFinder) find(rest []byte, expected int, search bool) (from, length int) {
	length = commonPrefix(f.base[min(expected, len(f.base)):], rest)
	if length >= shortestCopy || !search {
		return expected, length
	}
	if f.index == nil {
		// An item that came or went shifts the rest by little, and looking there costs far less than an index.
		near, run := f.base[min(max(expected-nearby, 0), len(f.base)):], rest[:min(len(rest), 4*shortestCopy)]
		if at := bytes.Index(near[:min(len(near), 2*nearby)], run); at >= 0 {
			return len(f.base) - len(near) + at, commonPrefix(near[at:], rest)
		}
		f.index = make([]uint32, 1+2*len(f.base)/indexStride)
		for at := len(f.base) - shortestCopy; at >= 0; at -= indexStride {
			*f.cell(f.base[at:]) = uint32(at)
		}
	}
	from = int(*f.cell(rest))
	return from, commonPrefix(f.base[from:], rest)
}

func (f *copyFinder) cell(run []byte) *uint32 {
	hash := binary.LittleEndian.Uint64(run) * 0x9e3779b97f4a7c15 >> 32
	return &f.index[hash*uint64(len(f.index))>>32]
}

func commonPrefix(a, b []byte) (length int) {
	most := min(len(a), len(b))
	for length+256 <= most && bytes.Equal(a[length:length+256], b[length:length+256]) {
		length += 256
	}
	for length+8 <= most && binary.LittleEndian.Uint64(a[length:]) == binary.LittleEndian.Uint64(b[length:]) {
		length += 8
	}
	for length < most && a[length] == b[length] {
		length++
	}
	return length
}

var errBadPatch = errors.New("a patch does not fit the value that it changes")

// ApplyPatch returns the target, which may be at most limit bytes long.
func ApplyPatch(base, patch []byte, limit int) ([]byte, error) {
	target := make([]byte, 0, len(base)+len(patch))
	limit = min(limit, cap(target))
	for copiedTo := int64(0); ; {
		fresh, used := binary.Uvarint(patch)
		if used <= 0 || fresh > uint64(min(len(patch)-used, limit-len(target))) {
			return nil, errBadPatch
		}
		target, patch = append(target, patch[used:used+int(fresh)]...), patch[used+int(fresh):]
		if len(patch) == 0 {
			return target, nil
		}
		length, used := binary.Uvarint(patch)
		shift, more := binary.Varint(patch[max(used, 0):])
		from := copiedTo + shift
		if used <= 0 || more <= 0 || from < 0 || from > int64(len(base)) ||
			length > uint64(min(len(base)-int(from), limit-len(target))) {
			return nil, errBadPatch
		}
		copiedTo = from + int64(length)
		target, patch = append(target, base[from:copiedTo]...), patch[used+more:]
	}
}
