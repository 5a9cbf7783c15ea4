package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// The bank is a game in which gold and swords only ever change hands, and every message is numbered.
type (
	Account struct{ Gold int }
	// Armoury is a stored value, with the numbers of some swords.
	Armoury struct{ Swords []int }
	// A Teller stands still, and pays its partner. A Customer walks, and deals with whoever is near.
	Teller struct{ Number, Sent, Received, OutOfTurn int }
	// Customer has the gold that its Wallet, which is only carried, should have.
	Customer struct{ Cash int }
	Wallet   struct{ Gold int }
	Stride   struct{ DX float64 }
	// With each command, a Hero sends a postcard to the last account that it paid.
	Hero struct {
		Deposits, OutOfTurn, Moved int
		Paid                       sightline.Entity
	}
	// A Postbox has the number of the last postcard from each of a few players.
	Postbox struct {
		Last      [8]int
		OutOfTurn int
	}
	Crier struct{ Cries int }

	Payment  struct{ Number, Gold int }
	Postcard struct{ From, Number int }
	Tip      struct{ Gold int }
	Barter   struct{ With sightline.Entity }
	Transfer struct {
		Number   int
		From, To sightline.Entity
	}
	Receipt struct{ Number int }
	Cry     struct{ Number int }
)

const (
	bankRegions, bankTellers, bankCustomers = 6, 12, 18
	startingGold                            = 1_000_000
)

func bankSchema() *sightline.Schema {
	s := sightline.NewSchema()
	sightline.Replicate[Account](s)
	sightline.ReplicateStored[Armoury](s)
	sightline.Replicate[Teller](s)
	sightline.Replicate[Customer](s)
	sightline.Replicate[Stride](s)
	sightline.Replicate[Hero](s)
	sightline.Replicate[Crier](s)
	sightline.Replicate[Postbox](s)
	sightline.RegisterCommand[Transfer](s)
	sightline.RegisterEvent[Receipt](s)
	sightline.RegisterEvent[Cry](s)
	return s
}

// bankConfig trades for as long as open says so.
func bankConfig(open func() bool) Config {
	return Config{
		Schema: bankSchema(), Grid: Grid{Size: regionSize, Columns: bankRegions, Rows: 1}, Band: 4,
		Carry: []reflect.Type{reflect.TypeFor[Wallet]()}, Volatile: []reflect.Type{reflect.TypeFor[Stride]()},
		Options: []sightline.ServerOption{
			sightline.DefaultScope(sightline.ScopeEveryone),
			sightline.Authenticate(func(_ context.Context, name []byte) (string, error) { return string(name), nil }),
		},
		Populate: populateBank,
		Setup: func(server *sightline.Server) error {
			serveBank(server)
			server.AddSystem(func(sim *sightline.Sim) {
				if open() {
					walkAndTrade(sim)
					payPartners(sim)
				} else {
					showWallets(sim)
				}
			})
			return nil
		},
	}
}

func openAccount(sim *sightline.Sim, x float64, gold int, swords ...int) sightline.Entity {
	e := sim.Spawn(nil)
	sightline.Set(sim, e, sightline.Position{X: x})
	sightline.Set(sim, e, Account{gold})
	sightline.Set(sim, e, Postbox{})
	must(sightline.StoreOf[Armoury](sim).Set(e, Armoury{swords}))
	return e
}

// populateBank has partners face each other across each border, and the last pair share a region.
func populateBank(sim *sightline.Sim, region Region) {
	for side := range 2 {
		x := min(region.X+regionSize, bankRegions*regionSize-3) + float64(2*side-1)
		number := 2*region.Number + side
		sightline.Set(sim, openAccount(sim, x, startingGold, number), Teller{Number: number})
	}
	for i := region.Number; i < bankCustomers; i += bankRegions {
		e := openAccount(sim, region.X+float64(i%9), startingGold, bankTellers+i)
		sightline.Set(sim, e, Customer{})
		sightline.Set(sim, e, Wallet{})
		sightline.Set(sim, e, Stride{0.5 + float64(i)/bankCustomers})
		if i == 0 {
			sightline.Set(sim, e, Crier{})
		}
	}
}

func serveBank(server *sightline.Server) {
	server.OnJoin(func(player sightline.PlayerID, _ string) {
		e := openAccount(server.Sim, 15*float64(player), 0)
		sightline.Set(server, e, Hero{})
		sightline.Set(server, e, Stride{0.3 * float64(player%2)})
		sightline.Set(server, e, sightline.Owner{Player: player})
		server.SetPawn(player, e)
	})
	sightline.OnTell(server, func(to sightline.Entity, p Payment) {
		teller := sightline.Get[Teller](server, to)
		if p.Number != teller.Received {
			teller.OutOfTurn++
		}
		teller.Received++
		sightline.Get[Account](server, to).Gold += p.Gold
	})
	sightline.OnTell(server, func(to sightline.Entity, tip Tip) {
		sightline.Get[Wallet](server, to).Gold += tip.Gold
	})
	sightline.OnTell(server, func(to sightline.Entity, card Postcard) {
		box := sightline.Get[Postbox](server, to)
		last := &box.Last[card.From%len(box.Last)]
		if card.Number <= *last {
			box.OutOfTurn++
		}
		*last = card.Number
	})
	sightline.OnTellJointly(server, func(to sightline.Entity, b Barter) {
		if !b.With.IsZero() {
			swapSwords(server, to, b.With)
		}
	})
	sightline.OnCommand(server, func(from sightline.PlayerID, t Transfer) {
		pawn := server.Pawn(from)
		hero := sightline.Get[Hero](server, pawn)
		if t.Number != hero.Deposits {
			hero.OutOfTurn++
		}
		hero.Deposits++
		if !hero.Paid.IsZero() {
			must(sightline.Tell(server, hero.Paid, Postcard{int(from), hero.Deposits}))
		}
		if !t.From.IsZero() && !t.To.IsZero() {
			hero.Moved, hero.Paid = hero.Moved+1, t.To
			sightline.Get[Account](server, t.From).Gold -= 3
			sightline.Get[Account](server, t.To).Gold += 2
			sightline.Get[Account](server, pawn).Gold++
			swapSwords(server, t.From, t.To)
		}
		must(sightline.Emit(server, Receipt{t.Number}, sightline.ToPlayers(from)))
	})
}

func swapSwords(server *sightline.Server, a, b sightline.Entity) {
	store := sightline.StoreOf[Armoury](server)
	first, _ := store.Get(a)
	second, _ := store.Get(b)
	must(store.Set(a, second))
	must(store.Set(b, first))
}

func walkAndTrade(sim *sightline.Sim) {
	for e, stride := range sightline.Simulated[Stride](sim) {
		at := sightline.Get[sightline.Position](sim, e)
		if to := at.X + stride.DX; to < 0 || to > bankRegions*regionSize {
			stride.DX = -stride.DX
		}
		at.X += stride.DX
	}
	for e, teller := range sightline.Simulated[Teller](sim) {
		for other := range sightline.All[Customer](sim) {
			switch turn := (int(sim.Now()) + teller.Number + int(other.ID())) % 40; {
			case turn == 0:
				_ = sightline.Tell(sim, other, Barter{e}) // one that is refused changes nothing
			case turn%8 == 1 && sightline.Tell(sim, other, Tip{1}) == nil:
				sightline.Get[Account](sim, e).Gold--
			}
		}
	}
	for _, crier := range sightline.Simulated[Crier](sim) {
		must(sightline.Emit(sim, Cry{crier.Cries}, sightline.ToEveryone()))
		crier.Cries++
	}
}

func payPartners(sim *sightline.Sim) {
	for e, teller := range sightline.Simulated[Teller](sim) {
		for other, partner := range sightline.All[Teller](sim) {
			if partner.Number == teller.Number^1 && sightline.Tell(sim, other, Payment{teller.Sent, 1 + teller.Number}) == nil {
				teller.Sent++
				sightline.Get[Account](sim, e).Gold -= 1 + teller.Number
			}
		}
	}
}

// showWallets lets clients count what is only carried. It runs only while the bank is shut, so that at other times
// nothing else has a change to a wallet logged.
func showWallets(sim *sightline.Sim) {
	for e, customer := range sightline.Simulated[Customer](sim) {
		customer.Cash = sightline.Get[Wallet](sim, e).Gold
	}
}

// books are what a client can count.
type books struct{ Accounts, Gold, Swords, DistinctSwords, Unpaid, PaymentsOutOfTurn, CommandsOutOfTurn, PostcardsOutOfTurn int }

func balanced(heroes int) books {
	const founders = bankTellers + bankCustomers
	return books{Accounts: founders + heroes, Gold: founders * startingGold, Swords: founders, DistinctSwords: founders}
}

func audit(c sightline.Side) (b books) {
	swords := map[int]bool{}
	for e, account := range sightline.All[Account](c) {
		b.Accounts, b.Gold = b.Accounts+1, b.Gold+account.Gold
		armoury, _ := sightline.StoreOf[Armoury](c).Get(e)
		for _, sword := range armoury.Swords {
			b.Swords, swords[sword] = b.Swords+1, true
		}
	}
	for _, customer := range sightline.All[Customer](c) {
		b.Gold += customer.Cash
	}
	for _, teller := range sightline.All[Teller](c) {
		b.Unpaid, b.PaymentsOutOfTurn = b.Unpaid+teller.Sent-teller.Received, b.PaymentsOutOfTurn+teller.OutOfTurn
	}
	for _, hero := range sightline.All[Hero](c) {
		b.CommandsOutOfTurn += hero.OutOfTurn
	}
	for _, box := range sightline.All[Postbox](c) {
		b.PostcardsOutOfTurn += box.OutOfTurn
	}
	b.DistinctSwords = len(swords)
	return b
}

// transferBetweenAny names two accounts from anywhere in the world. A teller that is summoned by that pays from another worker.
func transferBetweenAny(c sightline.Side, number int, random *rand.Rand) Transfer {
	var accounts []sightline.Entity
	for e := range sightline.All[Account](c) {
		accounts = append(accounts, e)
	}
	if len(accounts) == 0 {
		return Transfer{Number: number}
	}
	return Transfer{number, accounts[random.IntN(len(accounts))], accounts[random.IntN(len(accounts))]}
}

// A tally counts a client's events, each of which must be the next of its kind.
type tally struct{ receipts, cries int }

func newTally(t *testing.T, c *sightline.Client) *tally {
	heard := &tally{}
	sightline.OnEvent(c, func(r Receipt) {
		require.Equal(t, heard.receipts, r.Number, "a receipt is out of turn")
		heard.receipts++
	})
	sightline.OnEvent(c, func(cry Cry) {
		require.Equal(t, heard.cries, cry.Number, "a cry is out of turn")
		heard.cries++
	})
	return heard
}

// check says what is wrong with the books and the events of a client that has sent some commands, or nothing.
func (heard *tally) check(c *sightline.Client, sent, heroes int) string {
	var cries int
	for _, crier := range sightline.All[Crier](c) {
		cries = crier.Cries
	}
	switch counted, hero := audit(c), cmp.Or(sightline.Get[Hero](c, c.Pawn(c.Player())), &Hero{}); {
	case counted != balanced(heroes):
		return fmt.Sprintf("the books are %+v, and not %+v", counted, balanced(heroes))
	case hero.Deposits != sent || heard.receipts != sent:
		return fmt.Sprintf("%d commands were sent, %d counted, and %d had a receipt", sent, hero.Deposits, heard.receipts)
	case heard.cries != cries:
		return fmt.Sprintf("%d of %d cries came", heard.cries, cries)
	}
	return ""
}
