package spatial_test

import (
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/sightline/sightline/spatial"
)

// inARow indexes items 1 to 5, each at ten times its id along X.
func inARow() *spatial.Index {
	var index spatial.Index
	for id := uint32(1); id <= 5; id++ {
		if err := index.Put(id, 0, spatial.Point{X: 10 * float64(id)}, 0); err != nil {
			log.Fatal(err)
		}
	}
	return &index
}

func ExampleIndex() {
	index := inARow()
	index.Move(5, spatial.Point{X: 3, Y: 4})
	index.Remove(1)
	index.Settle()

	var found []uint32
	index.Within(0, spatial.Point{}, 20, func(id uint32) bool {
		found = append(found, id)
		return true
	})
	index.EndStep()
	slices.Sort(found)
	fmt.Println(found)
	// Output: [2 5]
}

func ExampleScan() {
	index := inARow()
	var (
		scan spatial.Scan
		eye  spatial.Eye
		view spatial.View
	)
	for _, x := range []float64{10, 16, 22} {
		scan.Look(index, &eye, 0, spatial.Point{X: x}, 7, nil)
		gained, lost := scan.Update(index, &view)
		index.EndStep()
		fmt.Println("gained", gained, "lost", lost)
	}
	// Output:
	// gained [1] lost []
	// gained [2] lost []
	// gained [] lost [1]
}

func ExampleCrowd() {
	index := inARow()
	var (
		scan  spatial.Scan
		crowd spatial.Crowd
		view  spatial.View
	)
	crowd.Muster(index, []spatial.Stand{{ID: 1, Radius: 10}, {ID: 5, Radius: 9}}, nil)
	scan.LookFrom(index, &crowd, 0, nil)
	scan.Update(index, &view)
	fmt.Println(slices.Sorted(view.All(index)))
	// Output: [1 2 5]
}

func ExampleCone() {
	north := spatial.Cone{Facing: math.Pi / 2, Angle: math.Pi / 2}
	fmt.Println(north.Contains(spatial.Point{}, spatial.Point{X: 5, Y: 5}), north.Contains(spatial.Point{}, spatial.Point{X: 5, Y: 4}))
	// Output: true false
}

func ExamplePolygon() {
	var walls spatial.Walls
	for _, wall := range spatial.Polygon(spatial.Point{X: 2, Y: -1}, spatial.Point{X: 4}, spatial.Point{X: 2, Y: 1}) {
		wall.Top = 1 // a crate, which a standing player sees over
		if _, err := walls.Add(wall); err != nil {
			log.Fatal(err)
		}
	}
	for _, height := range []float64{0.5, 1.7} {
		_, blocked := walls.Blocker(0, spatial.Point{Height: height}, spatial.Point{X: 6, Height: height})
		fmt.Println(blocked)
	}
	// Output:
	// true
	// false
}

func ExampleTiles() {
	level := []string{"###", "#.#", "###"}
	fmt.Println(len(spatial.Tiles(spatial.Point{}, 2, 3, 3, func(column, row int) bool { return level[row][column] == '#' })))
	// Output: 8
}
