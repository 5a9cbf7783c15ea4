package file

import (
	"path/filepath"
	"sync"
)

// writing has a queue for each path that this process is writing.
var writing = struct {
	sync.Mutex
	byPath map[string]*queue
}{byPath: map[string]*queue{}}

// A queue is writes of one file that overlap.
type queue struct {
	turn sync.Mutex
	// written is the number of the save that they have put in the file.
	written uint64
	writers int // under the lock of writing
}

// Write replaces a file with a save. Saves are numbered as they are taken, and of writes that overlap the file keeps the newest,
// however long each takes to encode.
func Write(path string, number uint64, encode func() ([]byte, error)) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	q := joinQueue(path)
	defer leaveQueue(path, q)
	q.turn.Lock()
	defer q.turn.Unlock()
	if number < q.written {
		return nil
	}
	data, err := encode()
	if err != nil {
		return err
	}
	if err := replace(path, data); err != nil {
		return err
	}
	q.written = number
	return nil
}

func joinQueue(path string) *queue {
	writing.Lock()
	defer writing.Unlock()
	if writing.byPath[path] == nil {
		writing.byPath[path] = &queue{}
	}
	q := writing.byPath[path]
	q.writers++
	return q
}

func leaveQueue(path string, q *queue) {
	writing.Lock()
	defer writing.Unlock()
	q.writers--
	if q.writers == 0 {
		delete(writing.byPath, path)
	}
}
