package sightline_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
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
	server, client, _ := linkedPair(sightline.NewSchema(sightline.Precision(0.01)), options...)
	orExit(playUntil(client.Connected, server, client))
	return server, client
}

func ExampleServer_Accept() {
	schema, accounts := sightline.NewSchema(), map[string]string{"ticket-7": "ada"}

	server, err := sightline.NewServer(sightline.NewWorld(), schema,
		sightline.Admit(func(_ context.Context, ticket []byte) (sightline.Login, error) {
			if name, known := accounts[string(ticket)]; known {
				return sightline.Login{Identity: name}, nil
			}
			return sightline.Login{}, errors.New("unknown ticket")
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

func ExampleServer_RemovePlayer() {
	server, client, step := linkedPair(sightline.NewSchema())
	step()
	tower := server.Spawn(nil)
	sightline.Set(server, tower, sightline.Owner{Player: client.Player()})
	step()

	server.OnLeave(func(player sightline.PlayerID) {
		fmt.Println("player", player, "leaves, and owns the tower:", server.Owner(tower) == player)
	})
	fmt.Println(server.RemovePlayer(client.Player(), "be kind"))
	orExit(server.Tick())
	fmt.Println(server.Alive(tower), server.Owner(tower))
	fmt.Println(client.Update())
	// Output:
	// player 1 leaves, and owns the tower: true
	// true
	// true 0
	// connection closed (kicked): "be kind"
}

func ExampleTokenSource() {
	firstToken := func() sightline.Token {
		server := sightlinetest.New(exiting{}, sightline.NewSchema(), sightline.TokenSource(rand.NewChaCha8([32]byte{7})))
		client := server.Join(transport.Faults{})
		server.Step(1)
		return client.Token()
	}
	first, second := firstToken(), firstToken()
	fmt.Println(first == second)
	// Output: true
}
