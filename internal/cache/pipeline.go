package cache

// Pipeline calls work for each item in turn. Some items earlier it calls fetch for that item, once for each stage and
// in order, so that a stage can follow the pointers that the stage before asked for.
func Pipeline[T any](items []T, stages int, fetch func(item T, stage int), work func(item T)) {
	for at := -stages; at < len(items); at++ {
		for stage := range stages {
			if ahead := at + stages - stage; ahead >= 0 && ahead < len(items) {
				fetch(items[ahead], stage)
			}
		}
		if at >= 0 {
			work(items[at])
		}
	}
}

// Outgrown reports whether a server with so many visible pairs has outgrown the caches, so that fetching ahead pays.
func Outgrown(pairs int) bool { return pairs > 1<<14 }
