//go:build unix

package saves

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
)

const pathVariable = "SIGHTLINE_SAVE_PATH"

// large makes a world whose save takes a while to write.
func large(t *testing.T) *sl.Save {
	g := sample(t)
	require.NoError(t, sl.StoreOf[Bag](g).Set(labelled(g)[2], Bag{Names: []string{string(make([]byte, 500_000))}}))
	save, err := g.SaveWorld()
	require.NoError(t, err)
	return save
}

// firstSave writes a good save, and returns a command that runs the same test again as another writer.
func firstSave(t *testing.T) (path string, writer *exec.Cmd) {
	path = filepath.Join(t.TempDir(), "world.save")
	save, err := sample(t).SaveWorld()
	require.NoError(t, err)
	require.NoError(t, save.WriteFile(path))
	writer = exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), pathVariable+"="+path)
	return path, writer
}

func requireWhole(t *testing.T, path string) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Len(t, newGame(t, sampleSchema()).load(data), 4)
}

// The kernel refuses a write past a process's limit as it does one to a full disk: some bytes go, and then it fails.
func TestAWriteThatRunsOutOfRoomLeavesTheLastSave(t *testing.T) {
	if path := os.Getenv(pathVariable); path != "" {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100_000, Max: 100_000}))
		err := large(t).WriteFile(path)
		require.ErrorIs(t, err, syscall.EFBIG)
		require.ErrorContains(t, err, path)
		return
	}
	path, writer := firstSave(t)
	output, err := writer.CombinedOutput()
	require.NoError(t, err, string(output))
	requireWhole(t, path)
	left, _ := filepath.Glob(path + "*")
	require.Equal(t, []string{path}, left)
}

func TestAWriterThatIsKilledLeavesAWholeSave(t *testing.T) {
	if path := os.Getenv(pathVariable); path != "" {
		for save := large(t); ; {
			require.NoError(t, save.WriteFile(path))
			fmt.Println("written")
		}
	}
	for round := range 5 {
		path, writer := firstSave(t)
		output, err := writer.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, writer.Start())
		line, _ := bufio.NewReader(output).ReadString('\n')
		require.Equal(t, "written\n", line)
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		require.NoError(t, writer.Process.Kill())
		require.Error(t, writer.Wait())
		requireWhole(t, path)
	}
}

func TestAWriteClearsAwayWhatKilledWritersLeft(t *testing.T) {
	path, _ := firstSave(t)
	abandoned, busy := path+".partial-1", path+".partial-2"
	require.NoError(t, os.WriteFile(abandoned, nil, 0o600))
	require.NoError(t, os.WriteFile(busy, nil, 0o600))
	require.NoError(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*time.Hour)))
	require.NoError(t, large(t).WriteFile(path))
	left, _ := filepath.Glob(path + "*")
	require.Equal(t, []string{path, busy}, left)
}
