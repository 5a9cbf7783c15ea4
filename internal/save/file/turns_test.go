package file

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOfWritesThatOverlapTheNewestSaveStays(t *testing.T) {
	for name, c := range map[string]struct {
		slow, quick uint64
		failure     error
		want        byte
	}{
		"the older is slow":         {slow: 1, quick: 2, want: 2},
		"the older is called later": {slow: 2, quick: 1, want: 2},
		"the newer fails":           {slow: 2, quick: 1, failure: errors.New("no room"), want: 1},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "world")
			var quick sync.WaitGroup
			err := Write(path, c.slow, func() ([]byte, error) {
				quick.Go(func() { assert.NoError(t, Write(path, c.quick, saveOf(c.quick))) })
				for writersOf(path) < 2 {
					runtime.Gosched()
				}
				return []byte{byte(c.slow)}, c.failure
			})
			require.ErrorIs(t, err, c.failure)
			quick.Wait()
			requireHolds(t, path, c.want)

			require.NoError(t, Write(path, 0, saveOf(0)), "a game may go back to an older save")
			requireHolds(t, path, 0)
			assert.Empty(t, writing.byPath)
		})
	}
}

func saveOf(number uint64) func() ([]byte, error) {
	return func() ([]byte, error) { return []byte{byte(number)}, nil }
}

func writersOf(path string) int {
	writing.Lock()
	defer writing.Unlock()
	return writing.byPath[path].writers
}

func requireHolds(t *testing.T, path string, want byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, []byte{want}, data)
}
