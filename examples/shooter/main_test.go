package main

import (
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
)

func TestABadFlagIsNamed(t *testing.T) {
	for want, o := range map[string]options{
		"-team": {teamSize: 9}, "-latency": {latency: -time.Second}, "-loss": {loss: math.NaN()},
		"-listen": {listen: "no port"}, "client.wasm": {listen: "127.0.0.1:0", client: t.TempDir()},
	} {
		assert.ErrorContains(t, run(t.Context(), o, io.Discard), want)
	}
}

func TestTheClientIsSmall(t *testing.T) {
	needBindings(t)
	folder, err := buildClient(t.Context())
	defer os.RemoveAll(folder)
	require.NoError(t, err)
	wasm, err := gzipFile(filepath.Join(folder, "client.wasm"))
	require.NoError(t, err)
	t.Log(len(wasm), "bytes gzipped")
	assert.LessOrEqual(t, len(wasm), 1_500_000)
}

func TestThePageHasTheRightTypes(t *testing.T) {
	needBindings(t)
	command(t, "go", "generate", "./web")
	command(t, "tsc", "--strict", "-p", "page")
	command(t, "oxlint", "--deny-warnings", "--ignore-pattern", "client", "page")
}

func TestTheCSharpBotPlaysInTheSameMatch(t *testing.T) {
	needBindings(t)
	built := t.TempDir()
	command(t, "go", "generate", "./bot")
	command(t, "dotnet", "build", "bot", "--disable-build-servers", "--artifacts-path", t.TempDir(), "--output", built)
	client := t.TempDir() // nobody loads the page
	require.NoError(t, os.WriteFile(filepath.Join(client, "client.wasm"), nil, 0o600))
	address := serve(t, options{client: client, teamSize: 4})
	ada := newOpponent(t, address, "Ada")

	bot := exec.CommandContext(t.Context(), "dotnet", filepath.Join(built, "Bot.dll"), "ws://"+address+"/play")
	bot.Stderr = os.Stderr
	bot.Cancel = func() error { return bot.Process.Signal(os.Interrupt) }
	require.NoError(t, bot.Start())
	t.Cleanup(func() {
		_ = bot.Wait() // it reports that the context has ended
		assert.Zero(t, bot.ProcessState.ExitCode())
	})
	assert.Eventually(t, func() (scored bool) {
		ada.locked(func() {
			for _, score := range sightline.StoreOf[game.Scoreboard](ada.client).All() {
				scored = slices.ContainsFunc(score.Lines, func(line game.Line) bool { return line.Name == "C# bot" && line.Kills > 0 })
			}
		})
		return scored
	}, 4*patience, poll, "the bot has made no kill")
}
