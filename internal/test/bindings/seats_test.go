package bindings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/scenario"
	"github.com/sightline/sightline/internal/test/bindings/game"
	"github.com/sightline/sightline/transport"
)

// request has a seat's client "open", "update" or "close", once it has been given the packets.
type request struct {
	Do      string
	Seat    int
	Packets [][]byte
}

type report struct {
	Packets  [][]byte
	Heard    []string
	Entities map[string]map[string]string
}

// players is a program that holds clients in another language.
type players struct {
	requests *json.Encoder
	reports  *json.Decoder
	opened   int
}

// seat is one of those clients. The test carries its packets, so that it steps with the server.
type seat struct {
	*players
	number   int
	conn     transport.Conn
	heard    []string
	entities map[string]map[string]string
}

func (s *seat) Entities() map[string]map[string]string { return s.entities }

func (s *seat) TakeHeard() (heard []string) {
	heard, s.heard = s.heard, nil
	return heard
}

func (s *seat) do(what string) error {
	ask := request{Do: what, Seat: s.number}
	for packet, _ := s.conn.Receive(); packet != nil; packet, _ = s.conn.Receive() {
		ask.Packets = append(ask.Packets, bytes.Clone(packet))
	}
	var answer report
	if err := errors.Join(s.requests.Encode(ask), s.reports.Decode(&answer)); err != nil {
		return err
	}
	for _, packet := range answer.Packets {
		_ = s.conn.Send(packet) // the server ends the connection of a player who leaves
	}
	s.heard, s.entities = append(s.heard, answer.Heard...), answer.Entities
	return nil
}

func (p *players) build(schema *sightline.Schema, setUp func(*sightline.Server) error, options []sightline.ServerOption) (*scenario.Stage, error) {
	stage, err := scenario.OneServer(game.Extend(schema), setUp, options)
	if err != nil {
		return nil, err
	}
	var seats []*seat
	doAll := func(what string) (err error) {
		for _, s := range seats {
			err = errors.Join(err, s.do(what))
		}
		return err
	}
	tick, shutDown := stage.Tick, stage.Close
	stage.Tick = func() error { return errors.Join(tick(), doAll("update")) }
	stage.Close = func() {
		_ = doAll("close") // a program that has failed has failed its case already
		shutDown()
	}
	stage.Seat = func(conn transport.Conn) (scenario.Foreign, error) {
		p.opened++
		s := &seat{players: p, number: p.opened, conn: conn}
		seats = append(seats, s)
		return s, s.do("open")
	}
	return stage, nil
}

// playScenarios seats a program's clients in every case but those of prediction.
func playScenarios(t *testing.T, program *exec.Cmd) {
	input, err := program.StdinPipe()
	require.NoError(t, err)
	output, err := program.StdoutPipe()
	require.NoError(t, err)
	program.Stderr = t.Output()
	require.NoError(t, program.Start())
	p := &players{requests: json.NewEncoder(input), reports: json.NewDecoder(output)}

	cases, err := scenario.Load(cmp.Or(os.Getenv("SCENARIOS"), "../../scenario/testdata"))
	require.NoError(t, err)
	for _, c := range cases {
		if !c.Predicts() {
			t.Run(filepath.Base(c.File)+"/"+c.Title, func(t *testing.T) { require.NoError(t, c.RunOn(p.build, transport.Pipe)) })
		}
	}
	wrong, err := scenario.Parse("f.txt", []byte("== case\njoin A\nspawn orc hp=1\ntick\n? A reads orc hp=2"))
	require.NoError(t, err)
	assert.ErrorContains(t, wrong[0].RunOn(p.build, transport.Pipe), "want hp=2, got hp=1")
	require.NoError(t, errors.Join(input.Close(), program.Wait()))
}
