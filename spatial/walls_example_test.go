package spatial_test

import (
	"fmt"

	"github.com/sightline/sightline/spatial"
)

func ExampleWalls() {
	var walls spatial.Walls
	door, err := walls.Add(spatial.Wall{From: spatial.Point{X: 3, Y: -2}, To: spatial.Point{X: 3, Y: 2}})
	if err != nil {
		panic(err)
	}
	guard, thief := spatial.Point{}, spatial.Point{X: 6}
	fmt.Println(walls.Blocker(0, guard, thief))
	walls.Remove(door)
	fmt.Println(walls.Blocker(0, guard, thief))
	// Output:
	// 1 true
	// 0 false
}

func ExampleWalls_Outline() {
	var walls spatial.Walls
	for _, wall := range spatial.Tiles(spatial.Point{}, 2, 3, 2, func(_, _ int) bool { return true }) {
		if _, err := walls.Add(wall); err != nil {
			panic(err)
		}
	}
	fmt.Printf("%.0f\n", walls.Outline(nil, 0, spatial.Point{X: 1, Y: 1}, 20, spatial.Cone{Angle: 1.2}))
	// Output:
	// [{1 1 0} {2 0 0} {6 0 0} {6 4 0} {5 4 0}]
}

func ExampleShade() {
	var walls spatial.Walls
	wall := spatial.Wall{From: spatial.Point{X: 3, Y: -9}, To: spatial.Point{X: 3, Y: 0.3}}
	if _, err := walls.Add(wall); err != nil {
		panic(err)
	}
	var shade spatial.Shade
	shade.Aim(&walls, 0, spatial.Point{}, 20)
	target := spatial.Point{X: 6}
	fmt.Println("its centre:", shade.Clear(target))
	fmt.Println("part of it:", shade.ClearToDisc(target, 1, 20, spatial.Cone{}))
	fmt.Println("after a step:", shade.Peeks(target, 0, 0.5))
	// Output:
	// its centre: false
	// part of it: true
	// after a step: true
}
