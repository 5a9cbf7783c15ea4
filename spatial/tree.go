package spatial

import "github.com/tidwall/rtree"

// tree holds an *rtree.RTreeG. The field is untyped because Go compiles every generic type that can be reached through
// fields again in each importing package, which for this one adds half a second to each of a game's.
type tree struct{ rtree any }

func newTree[T any]() tree { return tree{&rtree.RTreeG[T]{}} }

func treeOf[T any](t tree) *rtree.RTreeG[T] { return t.rtree.(*rtree.RTreeG[T]) }
