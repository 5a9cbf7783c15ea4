package scenario_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/scenario"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
)

func load(t *testing.T) []*scenario.Case {
	folder := cmp.Or(os.Getenv("SCENARIOS"), "testdata")
	if _, err := os.Stat(folder); err != nil && !filepath.IsAbs(folder) {
		folder = filepath.Join("..", "..", folder) // go test runs here, but is typed at the module's root
	}
	cases, err := scenario.Load(folder)
	require.NoError(t, err)
	return cases
}

func title(c *scenario.Case) string { return filepath.Base(c.File) + "/" + c.Title }

func TestScenarios(t *testing.T) {
	for _, c := range load(t) {
		t.Run(title(c), func(t *testing.T) { require.NoError(t, c.Run(transport.Pipe)) })
	}
}

func TestScenariosOverSockets(t *testing.T) {
	for _, over := range []loopback.Transport{loopback.WS, loopback.QUIC} {
		t.Run(over.Name, func(t *testing.T) {
			t.Parallel()
			inbox := loopback.NewInbox()
			dial := over.Listen(t, inbox.Accept)
			for _, c := range load(t) {
				if c.CutsLink() {
					continue
				}
				t.Run(title(c), func(t *testing.T) {
					require.NoError(t, c.Run(func() (serverEnd, clientEnd transport.Conn) {
						clientEnd = loopback.Dial(t, dial)
						return loopback.Lockstep(inbox.Next(t), clientEnd)
					}))
				})
			}
		})
	}
}

func TestFailuresNameTheirLine(t *testing.T) {
	const start = "== case\njoin A\nspawn orc hp=1\ntick\n"
	for lines, want := range map[string]string{
		"? A holds elf":                "f.txt:5: ? A holds elf: want [elf], got [orc]",
		"? A pending orc":              "want [orc], got []",
		"? A reads orc hp=2":           "want hp=2, got hp=1",
		"? A reads elf hp=2":           "got no such entity",
		"? A heard":                    "want [], got [spawned:orc]",
		"hide A orc -> false":          "want false, got true",
		"hide A orc -> maybe":          `got "maybe"`,
		"hide A orc -> error":          "want error, got true",
		"set orc under=orc":            "want no error",
		"dance A":                      `unknown word "dance"`,
		"set orc mana=3":               `unknown attribute "mana"`,
		"hide B orc":                   `unknown player "B"`,
		"hide A":                       `want "hide A e"`,
		"secret A set orc hp=2\ntick":  "f.txt:5: set orc hp=2: the bytes sent to player 1 differ in tick 2",
		"secret A despawn orc\ntick 2": "differ in tick 2",
	} {
		cases, err := scenario.Parse("f.txt", []byte(start+lines))
		require.NoError(t, err)
		require.ErrorContains(t, cases[0].Run(transport.Pipe), want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"\ufeff== case\r\njoin A\r\n\ttick  # now\r\n? A holds orc\r\n",
		"== case\rjoin A\rtick\r? A holds orc",
		"\xff\xfe=\x00=\x00\n\x00j\x00o\x00i\x00n\x00 \x00A\x00\n\x00\n\x00?\x00 \x00A\x00 \x00h\x00o\x00l\x00d\x00s\x00 \x00o\x00r\x00c\x00",
	} {
		cases, err := scenario.Parse("f.txt", []byte(text))
		require.NoError(t, err)
		require.EqualError(t, cases[0].Run(transport.Pipe), "f.txt:4: ? A holds orc: want [orc], got []")
	}
}

func TestNothingToRunIsAFailure(t *testing.T) {
	_, err := scenario.Load(t.TempDir())
	require.ErrorContains(t, err, "has no *.txt file")
	for _, text := range []string{"", "# only a comment", "== empty", "join A"} {
		_, err = scenario.Parse("f.txt", []byte(text))
		require.Error(t, err, text)
	}
}
