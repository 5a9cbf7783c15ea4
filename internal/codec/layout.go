package codec

import (
	"cmp"
	"fmt"
	"strings"
)

// A layout is a text that differs between two types unless each can read the other's values. A cluster stores the
// checksums of these texts, so the text of a type must never change. What else a client must agree on is in Details.
type layout struct {
	strings.Builder
	seen map[nodeKey]bool
}

// isRepeat notes a type that has been described already, and so ends a type that contains itself.
func (l *layout) isRepeat(n *node) bool {
	key := nodeKey{n.typ, tag{numberTag: n.tag.numberTag}}
	repeat := l.seen[key]
	l.seen[key] = true
	return repeat
}

func (f *Field) layout() string {
	ends := cmp.Or(f.layoutEnds, &[2]int64{f.Lowest, f.Highest})
	text := fmt.Sprintf("%s:%v/%v[%d,%d]", f.Name, f.Kind, f.StepsPerUnit, ends[0], ends[1])
	if f.Wraps {
		return text + "angle"
	}
	if f.Quaternion != nil {
		return text + "quaternion" + f.Quaternion.order
	}
	return text
}

// Layout describes the fields in their present order.
func (p *Plan) Layout() string {
	var text strings.Builder
	for i := range p.Fields {
		text.WriteString(p.Fields[i].layout())
	}
	return fmt.Sprint(text.String(), len(p.Refs))
}

// Layout describes the bytes.
func (c *Codec) Layout() string {
	if c.custom != nil {
		return "custom"
	}
	l := layout{seen: map[nodeKey]bool{}}
	l.addSent(NameOf(c.Type), c.root)
	return l.String()
}

// Details describes what Layout leaves out: the exact ends of ranges, and which reference is which.
func (p *Plan) Details() string {
	var text strings.Builder
	for i := range p.Fields {
		fmt.Fprint(&text, p.Fields[i].Min, p.Fields[i].Max, ";")
	}
	return fmt.Sprint(text.String(), p.refNames)
}

// Details describes what Layout leaves out: the exact ends of ranges, and the greatest lengths.
func (c *Codec) Details() string {
	var text strings.Builder
	for _, n := range c.root.reachable() {
		fmt.Fprint(&text, n.field.Min, n.field.Max, n.maxLength, ";")
		for _, m := range n.members {
			fmt.Fprint(&text, m.path, ",") // a repeated node has the path of its first use
		}
	}
	return text.String()
}

func (l *layout) addSent(path string, n *node) {
	if n.kind == numberKind || n.kind == quaternionKind {
		fmt.Fprint(l, path, ":", n.typ.Kind(), ";", n.field.layout())
		return
	}
	if l.isRepeat(n) {
		fmt.Fprint(l, path, "=", NameOf(n.typ))
		return
	}
	fmt.Fprint(l, path, ":", n.typ.Kind(), ";")
	for _, m := range n.members {
		l.addSent(path+"."+m.Name, m.node)
	}
	if n.elem != nil {
		l.addSent(path+"[]", n.elem)
	}
	if n.kind == arrayKind {
		fmt.Fprint(l, n.typ.Len())
	}
	if n.key != nil {
		l.addSent(path+"[key]", n.key)
	}
}

// Layout describes the bytes.
func (x *Exact) Layout() string {
	l := layout{seen: map[nodeKey]bool{}}
	l.addExactOnce(x.root.typ.Name(), x.root)
	return l.String()
}

func (l *layout) addExactOnce(path string, n *node) {
	if l.isRepeat(n) {
		fmt.Fprint(l, path, "=", n.typ.Name(), ";")
	} else {
		l.addExact(path, n)
	}
}

func (l *layout) addExact(path string, n *node) {
	switch n.kind {
	case structKind:
		for _, m := range n.members {
			l.addExact(path+"."+m.Name, m.node)
		}
	case arrayKind:
		for range n.typ.Len() {
			l.addExact(path+"[]", n.elem)
		}
	default:
		if n.key != nil {
			l.addExactOnce(path+"[key]", n.key)
		}
		if n.elem != nil {
			l.addExactOnce(path+"[]", n.elem)
		}
		fmt.Fprint(l, path, ":", n.typ.Kind(), ";")
	}
}
