package visibility

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachValueOfAnExplanationHasItsName(t *testing.T) {
	assert.Equal(t, "[not denied hidden out of sight other team unlisted spectating not replicated no such player misplaced]",
		fmt.Sprintf("%v", []Denial{NotDenied, Hidden, OutOfSight, OtherTeam, Unlisted, Spectating, NotReplicated, NoSuchPlayer, Misplaced}))
	assert.Equal(t, "[not forced owned acquired spectated]", fmt.Sprintf("%v", []Force{NotForced, Owned, Acquired, Spectated}))
	assert.Equal(t, "[no source no place other layer out of range outside cone behind wall refused in sight]",
		fmt.Sprintf("%v", []Obstacle{NoSource, NoPlace, OtherLayer, OutOfRange, OutsideCone, BehindWall, Refused, InSight}))
	assert.Equal(t, "visibility.Denial(200)", Denial(200).String())
}
