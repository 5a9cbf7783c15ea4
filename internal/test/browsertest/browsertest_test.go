package browsertest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// outcome records how Find ends a test.
type outcome struct {
	testing.TB
	verdict string
}

func (o *outcome) Fatal(...any) { o.verdict += "failed " }
func (o *outcome) Skip(...any)  { o.verdict += "skipped " }

func TestWithNoBrowserATestIsSkippedUnlessOneIsRequired(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for required, want := range map[string]string{"": "^skipped", "1": "^failed"} {
		t.Setenv("SIGHTLINE_REQUIRE_BROWSER", required)
		got := &outcome{TB: t}
		Find(got)
		assert.Regexp(t, want, got.verdict)
	}
}
