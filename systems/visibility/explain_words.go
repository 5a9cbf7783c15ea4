package visibility

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// String is a sentence such as "hidden: attached under 12, which is behind wall 7".
func (x Explanation) String() string { return wording{x, localNumber}.sentence() }

// A wording is an explanation, and the numbers by which it names entities.
type wording struct {
	Explanation
	number func(ecs.Entity) uint64
}

func localNumber(e ecs.Entity) uint64 { return uint64(e.ID()) }

func (x wording) sentence() string {
	verdict, reason := "hidden", ""
	if x.Stale {
		verdict = "remembered"
	}
	switch {
	case x.Denial == Misplaced:
		return verdict + ": a piece with a Scope or a Parent of its own, which cannot apply"
	case x.Force != NotForced && (x.Denial != NotDenied || x.Force == Owned && x.Forced == x.Entity):
		verdict, reason = "received", x.forceWords()
	case x.Received:
		verdict, reason = "received", x.scopeWords()
	case x.Denied == x.Root:
		reason = x.denialWords()
	default:
		reason = fmt.Sprintf("attached under %d, which is %s", x.number(x.Denied), x.denialWords())
	}
	if !x.Root.IsZero() && x.Root != x.Entity && x.Forced != x.Entity {
		reason = fmt.Sprintf("a piece of %d, which is %s", x.number(x.Root), reason)
	}
	return verdict + ": " + reason
}

func (x wording) forceWords() string {
	how := [...]string{Owned: "owned", Acquired: "acquired", Spectated: "watched"}[x.Force]
	if x.Forced == x.Entity || x.Forced == x.Root {
		return fmt.Sprintf("%s by player %d", how, x.Player)
	}
	return fmt.Sprintf("above %d, which is %s by player %d", x.number(x.Forced), how, x.Player)
}

func (x wording) scopeWords() string {
	switch x.Scope {
	case ecs.ScopeSight:
		return x.sightWords(x.Root)
	case ecs.ScopeTeam:
		return fmt.Sprintf("owned by the team of player %d", x.Player)
	case ecs.ScopeListed:
		return fmt.Sprintf("shown to player %d", x.Player)
	default:
		return "for everyone"
	}
}

func (x wording) denialWords() string {
	switch x.Denial {
	case Hidden:
		return fmt.Sprintf("kept from player %d by HideFrom", x.Player)
	case OutOfSight:
		return x.sightWords(x.Denied)
	case OtherTeam:
		return fmt.Sprintf("not owned by the team of player %d", x.Player)
	case Unlisted:
		return fmt.Sprintf("not shown to player %d", x.Player)
	case Spectating:
		return fmt.Sprintf("not received by those whom player %d watches", x.Player)
	case NoSuchPlayer:
		return fmt.Sprintf("player %d was not in the game at the last commit", x.Player)
	default:
		return "dead, or not replicated at the last commit"
	}
}

func (x wording) sightWords(root ecs.Entity) string {
	if x.Sight.Top != root {
		return fmt.Sprintf("attached under %d, which is %s", x.number(x.Sight.Top), x.Sight.words(x.number))
	}
	return x.Sight.words(x.number)
}

// String completes "the top is".
func (l SightLine) String() string { return l.words(localNumber) }

func (l SightLine) words(number func(ecs.Entity) uint64) (words string) {
	switch source := number(l.Source); {
	case l.Obstacle == NoSource:
		words = "out of sight, since the player has no source of sight"
	case l.Obstacle == NoPlace:
		words = "out of sight, since it has no finite position"
	case l.Obstacle == OtherLayer:
		words = "on a layer with no source of sight"
	case l.Obstacle == OutOfRange:
		words = fmt.Sprintf("out of the range of %d", source)
	case l.Obstacle == OutsideCone:
		words = fmt.Sprintf("outside the view cone of %d", source)
	case l.Obstacle == BehindWall && l.Wall != 0:
		words = fmt.Sprintf("behind wall %d", l.Wall)
	case l.Obstacle == BehindWall:
		words = "behind a wall"
	case l.Obstacle == Refused:
		words = fmt.Sprintf("refused to %d by the game's own test", source)
	case source != 0:
		words = fmt.Sprintf("in sight of %d", source)
	default:
		words = "in sight"
	}
	if l.Lingering {
		return "lingering, though " + words
	}
	return words
}

// String is a sentence such as "Ammo is hidden: only its owner has it".
func (c ComponentExplanation) String() string {
	switch {
	case c.Received:
		return fmt.Sprintf("%s is received: the player is in its %v audience", c.Name, c.Audience)
	case c.Admitted:
		return c.Name + " is hidden: its entity is not received"
	case c.Audience == schema.Owner:
		return c.Name + " is hidden: only its owner has it"
	case c.Audience == schema.Team:
		return c.Name + " is hidden: only its owner's team has it"
	default:
		return c.Name + " is hidden: the last evaluation of its Custom audience left the player out"
	}
}

func (d Denial) String() string {
	return nameOf(d, "not denied", "hidden", "out of sight", "other team", "unlisted", "spectating", "not replicated", "no such player", "misplaced")
}

func (f Force) String() string { return nameOf(f, "not forced", "owned", "acquired", "spectated") }

func (o Obstacle) String() string {
	return nameOf(o, "no source", "no place", "other layer", "out of range", "outside cone", "behind wall", "refused", "in sight")
}

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("%T(%d)", value, uint8(value))
}
