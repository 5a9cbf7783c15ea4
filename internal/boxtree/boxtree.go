// Package boxtree holds an R-tree without showing its type. Go compiles every generic type that can be reached through
// fields again in each importing package, which for the R-tree adds half a second to each of a game's.
package boxtree

import "github.com/tidwall/rtree"

// Tree is an R-tree of boxes, each with a T.
type Tree[T any] struct{ rtree any }

// New makes an empty tree.
func New[T any]() Tree[T] { return Tree[T]{&rtree.RTreeG[T]{}} }

// Of returns the R-tree itself. As a method it would show the type.
func Of[T any](t Tree[T]) *rtree.RTreeG[T] { return t.rtree.(*rtree.RTreeG[T]) }
