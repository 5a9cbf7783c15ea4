package bindings

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/bindings/csharp"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport/quic"
)

// dotnetBuild leaves no compiler running, and nothing in the project's folder.
func dotnetBuild(t *testing.T, project string, flags ...string) (output string) {
	output = t.TempDir()
	build := []string{"dotnet", "build", "--configuration=Release", "--disable-build-servers", "--artifacts-path", t.TempDir(), "--output", output}
	run(t, project, append(build, flags...)...)
	return output
}

// Building the C library compiles every package again, so all of this is slow.
func TestTheCLibrary(t *testing.T) {
	needTool(t, "dotnet")
	needTool(t, "cc")
	slow(t)
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata")))
	cSharp, c := filepath.Join(folder, "csharp"), filepath.Join(folder, "c")
	run(t, ".", "go", "run", generator, "-cs", filepath.Join(cSharp, "client"), "-c", filepath.Join(c, "client"), gameMain)
	stale, err := csharp.Generate(describe(t, staleSchema()), "Stale")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(cSharp, "Stale.cs"), []byte(stale["Game.cs"]), 0o600))
	built := dotnetBuild(t, cSharp)

	t.Run("C# over WebSocket", func(t *testing.T) {
		assert.Equal(t, "passed", run(t, built, "dotnet", "Checks.dll", serve(t).socketURL, ""))
	})
	t.Run("C# over QUIC", func(t *testing.T) {
		certificate := loopback.Certificate(t)
		listener, err := quic.Listen(loopback.Address, certificate.TLS, serve(t).Accept)
		assert.Equal(t, "passed", run(t, built, "dotnet", "Checks.dll", "quic://"+loopback.Keep(t, listener, err), certificate.Hash))
	})
	t.Run("C# replays", func(t *testing.T) {
		assert.Equal(t, "passed", run(t, built, "dotnet", "Checks.dll", "replays", writeReplays(t)))
	})
	t.Run("C# scenarios", func(t *testing.T) { playScenarios(t, command(t, built, "dotnet", "Checks.dll", "seats")) })
	t.Run("C# stale bindings", func(t *testing.T) {
		assertRefusedAsStale(t, run(t, built, "dotnet", "Checks.dll", "stale", serve(t).socketURL))
	})
	t.Run("C# lint", func(t *testing.T) { dotnetBuild(t, "../../bindings/csharp") })
	t.Run("NET Standard", func(t *testing.T) {
		packs := os.Getenv("SIGHTLINE_DOTNET_PACKS")
		if packs == "" {
			t.Skip("this test needs SIGHTLINE_DOTNET_PACKS to name a folder that has NETStandard.Library.Ref, as .ci/bindings does")
		}
		project, err := os.ReadFile("../../bindings/csharp/Runtime.csproj")
		require.NoError(t, err)
		require.Contains(t, string(project), ">net10.0<")
		project = bytes.Replace(project, []byte(">net10.0<"), []byte(">netstandard2.1<"), 1)
		generated := filepath.Join(cSharp, "client")
		require.NoError(t, os.WriteFile(filepath.Join(generated, "Bindings.csproj"), project, 0o600))
		dotnetBuild(t, generated, "-p:AnalysisMode=Default", "-p:NetCoreTargetingPackRoot="+packs)
	})
	t.Run("C", func(t *testing.T) {
		run(t, c, "cc", "-Wall", "-Wextra", "-Werror", "checks.c", "-Lclient", "-lgameclient", "-Wl,-rpath,"+filepath.Join(c, "client"))
		assert.Equal(t, "18446744073709551615 -3 -2", run(t, c, "./a.out", serve(t).socketURL))
	})
}
