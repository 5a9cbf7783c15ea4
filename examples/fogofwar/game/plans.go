package game

// The letters of the plans. Besides these, '.' is grass and ',' is a floor.
const (
	Wall      = '#'
	Street    = ' '
	Bush      = '*'
	doorway   = '+'
	crateSite = 'c'
	towerSite = 'T'
	baseSite  = 'B'
)

const (
	blockTiles = 14 // a plan, and half a street on each side
	// DistrictTiles is the side of a district of four blocks by four.
	DistrictTiles = 4 * blockTiles
)

type plan [blockTiles - 2]string

var (
	camp = plan{
		"............",
		".###....###.",
		".#........#.",
		".#........#.",
		"............",
		".....B......",
		"............",
		"............",
		".#.......T..",
		".#..........",
		".###......**",
		"..........**",
	}
	house = plan{
		"............",
		".####+#####.",
		".#,,,,,#,c#.",
		".#,,,,,#,,#.",
		".#,,,,,+,,#.",
		".#c,,,,#,,#.",
		".###+####+#.",
		"............",
		"..**....#...",
		".***....#.c.",
		"..*.....###.",
		"............",
	}
	park = plan{
		"............",
		".**......##.",
		".***.....##.",
		"..*.........",
		"......T.....",
		"............",
		"...#........",
		"...#....**..",
		".c.#...****.",
		".###....**..",
		"............",
		"............",
	}
	depot = plan{
		"............",
		".##########.",
		".#c,,,,,,,#.",
		".#,,,,,,,,#.",
		".+,,#,,#,,#.",
		".#,,,,,,,,#.",
		".#,,,,,,,,#.",
		".#,,#,,#,,+.",
		".#,,,,,,,c#.",
		".####+#####.",
		"..........**",
		"**.......***",
	}
)

// district has the same blocks, turned half round, for each team.
var district = func() (tiles [DistrictTiles][DistrictTiles]byte) {
	const last = DistrictTiles - 1
	north := [2][4]*plan{{&camp, &house, &depot, &park}, {&depot, &park, &house, &house}}
	for row := range DistrictTiles / 2 {
		for column := range DistrictTiles {
			letter, x, y := byte(Street), column%blockTiles-1, row%blockTiles-1
			if min(x, y) >= 0 && max(x, y) < len(plan{}) {
				letter = north[row/blockTiles][column/blockTiles][y][x]
			}
			tiles[row][column], tiles[last-row][last-column] = letter, letter
		}
	}
	return tiles
}()
