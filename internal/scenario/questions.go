package scenario

import (
	"slices"

	"github.com/sightline/sightline"
)

// A view is what a player's client holds.
type view interface {
	names(pending bool) []string
	// read reports false if no entity has the name.
	read(name, key string) (value string, found bool)
	takeHeard() []string
}

func (r *run) ask(args []string) (bool, error) {
	client, question, want := r.player(args[0]).view, args[1], args[2:]
	var got []string
	r.choice(question, "holds", "pending", "reads", "heard")
	switch question {
	case "reads":
		r.askValues(client, want)
		return true, nil
	case "heard":
		got = client.takeHeard()
		if slices.Equal(want, []string{"*"}) {
			return true, nil
		}
	default:
		got = client.names(question == "pending")
	}
	want = slices.Sorted(slices.Values(want))
	slices.Sort(got)
	if !slices.Equal(want, got) {
		r.Fatalf("want %v, got %v", want, got)
	}
	return true, nil
}

func (r *run) askValues(client view, words []string) {
	if len(words) < 2 {
		r.Fatalf("want \"? A reads e ATTR…\"")
	}
	for _, want := range r.settings(words[1:]) {
		if want.key == "at" {
			want.value = r.tidyPlace(want.value)
		}
		got, found := client.read(words[0], want.key)
		if !found {
			r.Fatalf("want %s, got no such entity", words[0])
		}
		if got != want.value {
			r.Fatalf("want %s=%s, got %s=%s", want.key, want.value, want.key, got)
		}
	}
}

// tidyPlace gives each place one spelling.
func (r *run) tidyPlace(text string) string {
	if text == absent {
		return text
	}
	at := r.point(text)
	return formatPlace(at.X, at.Y, at.Height)
}

// ownView is that of the Go client.
type ownView struct {
	r *run
	p *player
}

func (v ownView) names(pending bool) (names []string) {
	for e, name := range sightline.All[Name](v.p) {
		if v.p.isPending(e) == pending {
			names = append(names, name.String())
		}
	}
	return names
}

func (v ownView) read(name, key string) (string, bool) {
	e := v.p.find(name, false)
	if e.IsZero() {
		return "", false
	}
	return v.r.read(v.p.Client.Client, e, key), true
}

func (v ownView) takeHeard() (heard []string) {
	heard, v.p.heard = v.p.heard, nil
	return heard
}
