package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asCommand = "FOGOFWAR_TEST_AS_COMMAND"

// TestMain lets the test binary stand in for the command, which spares a second link.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func command(t *testing.T, arguments string) (*exec.Cmd, *output) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd, out := exec.CommandContext(t.Context(), self, strings.Fields(arguments)...), new(output)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = append(os.Environ(), asCommand+"=1"), t.TempDir(), out, out
	return cmd, out
}

func TestCtrlCStopsCleanlyAndWritesTheProfile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot send another an interrupt here")
	}
	cmd, out := command(t, "-http 127.0.0.1:0 -profile mem")
	require.NoError(t, cmd.Start())
	out.await(t, `Play at (http://127.0.0.1:\d+)`)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.NoError(t, cmd.Wait(), out.text.String())
	written, err := os.Stat(filepath.Join(cmd.Dir, "mem.pprof"))
	require.NoError(t, err)
	assert.Positive(t, written.Size())
}

func TestTheCommandFailsWithOneLine(t *testing.T) {
	cmd, out := command(t, "-loss 2")
	require.EqualError(t, cmd.Run(), "exit status 2")
	assert.Equal(t, "fogofwar: -loss must be from 0 to 0.9\n", out.text.String())
}
