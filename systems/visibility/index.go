package visibility

import "github.com/sightline/sightline/spatial"

// Index returns the index that sight searches, to read.
func (s *System) Index() *spatial.Index { return &s.index }
