package description

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/sightline/sightline/internal/codec"
)

// Version counts the changes to the flat interface that an older runtime could not follow.
const Version = 1

// Manifest has a line for each thing that bindings and their library must agree on: its name, a tab, and a checksum.
func (g *Game) Manifest() string {
	lines := []string{fmt.Sprint("the version of Sightline's interface\t", Version)}
	for _, t := range g.Types {
		var layout strings.Builder
		fmt.Fprint(&layout, t.Roles)
		g.writeLayout(&layout, t.Shape, map[int]int{})
		lines = append(lines, fmt.Sprintf("type %s\t%08x", g.Name(t), crc32.ChecksumIEEE([]byte(layout.String()))))
	}
	for i, name := range g.PrefabNames() {
		lines = append(lines, fmt.Sprint("prefab ", name, "\t", i+1))
	}
	return strings.Join(lines, "\n")
}

// writeLayout numbers shapes as it meets them, so that a change to one type alters no other's checksum.
func (g *Game) writeLayout(to *strings.Builder, index int, met map[int]int) {
	if number, repeats := met[index]; repeats {
		fmt.Fprint(to, "#", number)
		return
	}
	met[index] = len(met)
	shape := g.Shapes[index]
	fmt.Fprint(to, "(", shape.Form, shape.Size)
	for _, field := range shape.parts() {
		to.WriteString(field.Name)
		g.writeLayout(to, field.Shape, met)
	}
	to.WriteString(")")
}

// Check refuses bindings that were made for another schema, and names what differs.
func (g *Game) Check(manifest string) error {
	own := g.Manifest()
	if manifest == own {
		return nil
	}
	library, bindings := checksums(own), checksums(manifest)
	var differences []string
	for name, checksum := range library {
		if theirs, known := bindings[name]; !known {
			differences = append(differences, name+" is new")
		} else if theirs != checksum {
			differences = append(differences, name+" has changed")
		}
	}
	for name := range bindings {
		if _, known := library[name]; !known {
			differences = append(differences, name+" is gone")
		}
	}
	// A long message is cut short, so the prefabs, which may be thousands, come last.
	slices.Sort(differences)
	others := slices.IndexFunc(differences, func(text string) bool { return !strings.HasPrefix(text, "prefab ") })
	differences = slices.Concat(differences[max(others, 0):], differences[:max(others, 0)])
	return fmt.Errorf("these bindings were not made for this library, so generate them again: %s", strings.Join(differences, "; "))
}

func checksums(manifest string) map[string]string {
	byName := map[string]string{}
	for line := range strings.SplitSeq(manifest, "\n") {
		name, checksum, _ := strings.Cut(line, "\t")
		byName[name] = checksum
	}
	return byName
}

// CheckForms refuses a type whose values TypeScript and C# could not hold exactly.
func (g *Game) CheckForms() error {
	for _, t := range g.Types {
		if flaw := g.flawIn(t.Shape, map[int]bool{}); flaw != "" {
			return fmt.Errorf("%s holds %s, which has no form in other languages", g.Name(t), flaw)
		}
	}
	return nil
}

func (g *Game) flawIn(index int, met map[int]bool) (flaw string) {
	if met[index] {
		return ""
	}
	met[index] = true
	shape := g.Shapes[index]
	switch key, elem := g.Shapes[shape.Key], g.Shapes[shape.Elem]; {
	case shape.Form == codec.ComplexForm:
		return "a complex number"
	case shape.Form == codec.NilForm:
		return "a function, a channel or an interface"
	case shape.Form == codec.PointerForm && elem.Form == codec.PointerForm:
		return "a pointer to a pointer"
	case shape.Form == codec.MapForm && (key.Bytes == 0 || key.Form == codec.PointerForm):
		return "a map whose keys are pointers, or hold nothing"
	case shape.Form == codec.SliceForm && elem.Bytes == 0:
		return "a slice whose elements hold nothing"
	}
	for _, part := range shape.parts() {
		flaw = cmp.Or(flaw, g.flawIn(part.Shape, met))
	}
	return flaw
}
