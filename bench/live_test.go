package bench

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/replay"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

// A realm is a persistent world in which each account owns 10 entities, and has 10 of the next one's hidden from it.
type realm struct {
	*sightline.Server
	b       *testing.B
	players []sightline.PlayerID
	heroes  []sightline.Entity
}

func realmSchema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.Persist[belongings](schema)
	return schema
}

func admitByName(_ context.Context, name []byte) (sightline.Login, error) {
	return sightline.Login{Identity: string(name), Room: "0"}, nil
}

func account(number int) string { return fmt.Sprint("account-", number) }

func newRealm(b *testing.B, accounts int, schema *sightline.Schema, options ...sightline.ServerOption) *realm {
	options = append(options, sightline.Persistent(), sightline.DefaultScope(sightline.ScopeSight), sightline.Admit(admitByName),
		sightline.Timeout(0), sightline.Threads(1))
	server, err := sightline.NewServer(sightline.NewWorld(), schema, options...)
	require.NoError(b, err)
	r := &realm{Server: server, b: b}
	for number := range accounts {
		r.players = append(r.players, r.AddPlayerAs(account(number)))
	}
	for i := range 10 * accounts {
		e, owner := r.Spawn(nil), i/10
		sightline.Set(r, e, sightline.Position{X: float64(i)})
		sightline.Set(r, e, sightline.Owner{Player: r.players[owner]})
		r.HideFrom(r.players[(owner+1)%accounts], e)
		if i%10 == 0 {
			sightline.Set(r, e, sightline.Sight{Radius: 50})
			require.NoError(b, sightline.StoreOf[belongings](r).Set(e, belongings{Name: account(owner)}))
			r.SetPawn(r.players[owner], e)
			r.heroes = append(r.heroes, e)
		}
	}
	r.tick()
	return r
}

func (r *realm) tick() { require.NoError(r.b, r.Tick()) }

// logIn returns once the client has its first frame.
func logIn(b *testing.B, accept func(transport.Conn), tick func(), name string) *sightline.Client {
	serverEnd, clientEnd := transport.Pipe()
	accept(serverEnd)
	client, err := sightline.NewClient(sightline.NewWorld(), realmSchema(), clientEnd, sightline.Credential([]byte(name)))
	require.NoError(b, err)
	for !client.Connected() {
		tick()
		runtime.Gosched() // for the hook
		require.NoError(b, client.Update())
	}
	return client
}

// BenchmarkRealm times what a live game does for one account, among a few and among ten times a usual number.
func BenchmarkRealm(b *testing.B) {
	for _, accounts := range []int{100, 10_000} {
		run := func(name string, measure func(*testing.B, *realm)) {
			b.Run(fmt.Sprint(name, "/accounts=", accounts), func(b *testing.B) {
				patched := realmSchema()
				if name == "older-login" {
					sightline.RegisterEvent[belongings](patched)
				}
				measure(b, newRealm(b, accounts, patched, sightline.AdmitOlderClients()))
			})
		}
		run("tick", func(b *testing.B, r *realm) {
			for b.Loop() {
				r.tick()
			}
		})
		run("login", measureLogin)
		run("older-login", measureLogin)
		run("leave-and-return", measureReturn)
		run("save-character", func(b *testing.B, r *realm) {
			for b.Loop() {
				saveHero(b, r)
			}
		})
		run("load-character", func(b *testing.B, r *realm) {
			data := saveHero(b, r)
			for b.Loop() {
				loaded, err := r.Load(data)
				require.NoError(b, err)
				r.Despawn(loaded[0])
			}
		})
		run("clip", measureClip)
	}
}

func measureLogin(b *testing.B, r *realm) {
	for b.Loop() {
		logIn(b, r.Accept, r.tick, account(0)).Close()
	}
}

// measureReturn has a tenth of the accounts leave in one tick, and come back in the next.
func measureReturn(b *testing.B, r *realm) {
	count := len(r.players) / 10
	for b.Loop() {
		for _, player := range r.players[:count] {
			r.RemovePlayer(player, "")
		}
		r.tick()
		for number := range count {
			r.players[number] = r.AddPlayerAs(account(number))
		}
		r.tick()
	}
	require.Equal(b, r.players[0], r.Owner(r.heroes[0]))
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/op")
}

func saveHero(b *testing.B, r *realm) []byte {
	save, err := r.SaveObjects(r.heroes[len(r.heroes)-1])
	require.NoError(b, err)
	data, err := save.Bytes()
	require.NoError(b, err)
	return data
}

func measureClip(b *testing.B, r *realm) {
	history, err := replay.Keep(r.Server, 4*time.Second)
	require.NoError(b, err)
	for range 4 * r.TickRate() {
		sightline.Get[sightline.Position](r, r.heroes[1]).Y++
		r.tick()
	}
	for b.Loop() {
		clip, err := history.Clip(r.players[0], 4*time.Second, r.heroes[1])
		require.NoError(b, err)
		_, err = clip.Bytes()
		require.NoError(b, err)
	}
}

// BenchmarkMatch opens a room, moves a player there and back, and closes it. It ticks only those two rooms.
func BenchmarkMatch(b *testing.B) {
	for _, others := range []int{10, 1000} {
		b.Run(fmt.Sprint("rooms=", others), func(b *testing.B) {
			hub, err := rooms.New(rooms.Config{Admit: admitByName, Threads: 1})
			require.NoError(b, err)
			open := func(name string) *rooms.Room {
				room, err := hub.Open(name, newRealm(b, 0, realmSchema()).Server)
				require.NoError(b, err)
				return room
			}
			lobby := open("0")
			client := logIn(b, hub.Accept, hub.Tick, "ada")
			for number := range others {
				open(fmt.Sprint(1 + number))
			}
			move := func(from, to *rooms.Room) {
				require.NoError(b, from.Move(client.Player(), to, nil))
				for client.Room() != to.Name() {
					require.NoError(b, to.Server().Tick())
					require.NoError(b, client.Update())
				}
			}
			for b.Loop() {
				match := open("match")
				move(lobby, match)
				move(match, lobby)
				match.Close("")
			}
		})
	}
}
