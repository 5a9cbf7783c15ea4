package sightline_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

// playUntil stands for a server's loop and its clients'. It returns the first error of a client.
func playUntil(done func() bool, server *sightline.Server, clients ...*sightline.Client) error {
	for ; !done(); time.Sleep(time.Millisecond) {
		orExit(server.Tick())
		for _, client := range clients {
			if err := client.Update(); err != nil {
				return err
			}
		}
	}
	return nil
}

func afterTicks(server *sightline.Server, ticks uint64) func() bool {
	end := server.Now() + ticks
	return func() bool { return server.Now() == end }
}

// pipedGame is a server whose one player has a client over a pipe.
func pipedGame(options ...sightline.ServerOption) (*sightline.Server, *sightline.Client) {
	schema := sightline.NewSchema(sightline.Precision(0.01))
	server, err := sightline.NewServer(sightline.NewWorld(), schema, options...)
	orExit(err)
	serverEnd, clientEnd := transport.Pipe()
	orExit(server.Connect(server.AddPlayer(), serverEnd))
	client, err := sightline.NewClient(sightline.NewWorld(), schema, clientEnd)
	orExit(err)
	orExit(playUntil(client.Connected, server, client))
	return server, client
}

// addWalkers makes entities a metre apart, which move in every tick.
func addWalkers(server *sightline.Server, count int) (walkers []sightline.Entity) {
	for i := range count {
		walkers = append(walkers, server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, sightline.Position{X: float64(i)}) }))
	}
	server.AddSystem(func(sim *sightline.Sim) {
		for _, at := range sightline.All[sightline.Position](sim) {
			at.Y += 0.05
		}
	})
	return walkers
}

func ExampleServer_Accept() {
	schema, accounts := sightline.NewSchema(), map[string]string{"ticket-7": "ada"}

	server, err := sightline.NewServer(sightline.NewWorld(), schema,
		sightline.Authenticate(func(_ context.Context, ticket []byte) (identity string, err error) {
			if name, known := accounts[string(ticket)]; known {
				return name, nil
			}
			return "", errors.New("unknown ticket")
		}))
	orExit(err)
	server.OnJoin(func(player sightline.PlayerID, name string) { fmt.Println(name, "is player", player) })
	handler := ws.Handler(server.Accept) // mount it on the game's http.Server

	web := httptest.NewServer(handler)
	defer web.Close()
	defer server.Shutdown("the example is over")
	url := "ws://" + web.Listener.Addr().String()

	client, err := sightline.Dial(sightline.NewWorld(), schema, ws.Dialer(url), sightline.Credential([]byte("ticket-7")))
	orExit(err)
	defer client.Close()

	orExit(playUntil(client.Connected, server, client))
	// Output: ada is player 1
}

func ExampleServer_Connect() {
	schema := sightline.NewSchema()
	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.TickRate(30), sightline.Timeout(5*time.Second))
	orExit(err)
	serverEnd, clientEnd := transport.Pipe()
	orExit(server.Connect(server.AddPlayer(), serverEnd))
	client, err := sightline.NewClient(sightline.NewWorld(), schema, clientEnd)
	orExit(err)

	orExit(playUntil(client.Connected, server, client))
	fmt.Println(server.Players(), client.Player(), client.TickRate())
	// Output: [1] 1 30
}

func ExampleClient_Reconnect() {
	server, client := pipedGame(sightline.Grace(time.Minute))
	server.OnDisconnect(func(player sightline.PlayerID, cause error) { fmt.Println(player, transport.ReasonFor(cause).Code) })
	server.OnResume(func(player sightline.PlayerID) { fmt.Println(player, "is back") })

	serverEnd, clientEnd := transport.Pipe()
	server.Accept(serverEnd)
	orExit(client.Reconnect(clientEnd))
	orExit(playUntil(client.Connected, server, client))
	// Output:
	// 1 replaced
	// 1 is back
}

func ExampleResume() {
	server, crashed := pipedGame()
	token := crashed.Token()

	serverEnd, clientEnd := transport.Pipe()
	server.Accept(serverEnd)
	restarted, err := sightline.NewClient(sightline.NewWorld(), sightline.NewSchema(sightline.Precision(0.01)), clientEnd, sightline.Resume(token))
	orExit(err)
	orExit(playUntil(restarted.Connected, server, restarted))
	fmt.Println(restarted.Player() == crashed.Player(), restarted.Token() == token)
	// Output: true false
}

func ExampleServer_Shutdown() {
	server, client := pipedGame()
	server.Shutdown("back in five minutes")
	if why, closed := errors.AsType[*transport.Closed](client.Update()); closed && why.Code == transport.ShuttingDown {
		fmt.Println(why.Reason)
	}
	// Output: back in five minutes
}

func ExampleMaxConnections() {
	server, _ := pipedGame(sightline.MaxConnections(100, 1))
	first, _ := transport.Pipe()
	second, clientEnd := transport.Pipe()
	server.Accept(first)
	server.Accept(second)
	_, err := clientEnd.Receive()
	fmt.Println(err)
	// Output: connection closed (overloaded): "1 handshakes are under way, which is the limit"
}

func ExampleBudget() {
	server, client := pipedGame(sightline.TickRate(30), sightline.Budget(6000))
	boss := addWalkers(server, 500)[0]
	sightline.Set(server, boss, sightline.Priority{Weight: 4})

	before := client.Stats().BytesReceived
	orExit(playUntil(afterTicks(server, 30), server, client))
	fmt.Println(client.Stats().BytesReceived-before <= 6000, server.Stats().Players[0].Backlog > 0)
	// Output: true true
}

func ExampleSlowBeyond() {
	server, client := pipedGame(sightline.SlowBeyond(1.5, 2), sightline.SlowBeyond(2.5, 10))
	server.SetPawn(client.Player(), addWalkers(server, 4)[0])
	orExit(playUntil(afterTicks(server, 10), server, client))

	var updates [4]int
	sightline.OnChanged[sightline.Position](client, func(e sightline.Entity) {
		updates[int(sightline.Get[sightline.Position](client, e).X)]++
	})
	orExit(playUntil(afterTicks(server, 20), server, client))
	fmt.Println(updates)
	// Output: [20 20 10 2]
}

func ExampleServer_Stats() {
	server, client := pipedGame(sightline.TickRate(50), sightline.CountEveryFrame())
	addWalkers(server, 10)
	orExit(playUntil(afterTicks(server, 5), server, client))

	stats := server.Stats()
	fmt.Println(stats.Pairs, "pairs, round trip", stats.Players[0].RoundTrip)
	for _, component := range stats.Components {
		fmt.Println(component.Name, component.BytesSent > 0)
	}
	// Output:
	// 10 pairs, round trip 20ms
	// Position true
	// Owner false
}

func ExampleLogger() {
	dropTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: dropTime}))
	pipedGame(sightline.Logger(logger))
	// Output: level=DEBUG msg="sightline player joined" player=1 identity=""
}
