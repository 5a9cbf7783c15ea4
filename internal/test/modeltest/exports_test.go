package modeltest

import (
	"bytes"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/replay"
)

// exports are the files that may be handed to the first player.
type exports struct{ whole, secondHalf, clip, film []byte }

// playRecorded is play, with the first player's view exported in each way.
func (g *game) playRecorded() (made exports) {
	var match bytes.Buffer
	recorder, err := replay.Record(g.server, &match)
	require.NoError(g.t, err)
	history, err := replay.Keep(g.server, time.Second)
	require.NoError(g.t, err)
	g.play()
	require.NoError(g.t, recorder.Close())

	file, err := replay.OpenBytes(match.Bytes())
	require.NoError(g.t, err)
	player := g.clients[0].id
	var whole, secondHalf bytes.Buffer
	require.NoError(g.t, file.Export(&whole, replay.As(player)))
	require.NoError(g.t, file.ExportTicks(&secondHalf, replay.As(player), file.Last()/2, file.Last()))
	made.whole, made.secondHalf = whole.Bytes(), secondHalf.Bytes()
	clip, err := history.Clip(player, time.Second)
	require.NoError(g.t, err)
	made.clip, err = clip.Bytes()
	require.NoError(g.t, err)
	made.film, err = clip.Film()
	require.NoError(g.t, err)
	return made
}
