package spatial_test

import (
	"fmt"
	"log"

	"github.com/sightline/sightline/spatial"
)

func ExampleIndex_InBox() {
	var index spatial.Index
	for id := uint32(1); id <= 100; id++ {
		if err := index.Put(id, 0, spatial.Point{X: float64(id)}, 0); err != nil {
			log.Fatal(err)
		}
	}
	index.InBox(0, spatial.Box{Min: [2]float64{41.5, -1}, Max: [2]float64{42.5, 1}}, func(id uint32) bool {
		fmt.Println("selected", id)
		return true
	})

	items := 0
	for _, count := range index.Blocks(0) {
		items += count
	}
	fmt.Println(items, index.Has(100), index.Has(101))
	// Output:
	// selected 42
	// 100 true false
}
