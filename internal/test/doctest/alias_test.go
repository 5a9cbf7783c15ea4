package doctest

import (
	"os/exec"
	"reflect"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// go doc does not follow an alias, so each one's comment lists its fields.
func TestGoDocShowsTheFieldsOfAliases(t *testing.T) {
	manual, err := exec.Command("go", "doc", "-all", root).Output()
	require.NoError(t, err)
	for name, value := range map[string]any{
		"Position": sightline.Position{}, "Layer": sightline.Layer{}, "Owner": sightline.Owner{}, "Sight": sightline.Sight{},
		"Size": sightline.Size{}, "Priority": sightline.Priority{}, "Prefab": sightline.Prefab{}, "EntityError": sightline.EntityError{},
		"SightOptions": sightline.SightOptions{}, "Sighting": sightline.Sighting{}, "Watch": sightline.Watch{},
		"Explanation": sightline.Explanation{}, "Traffic": sightline.Traffic{}, "ComponentStats": sightline.ComponentStats{},
		"PlayerStats": sightline.PlayerStats{}, "Login": sightline.Login{}, "PanicError": sightline.PanicError{},
	} {
		listing := regexp.MustCompile(`(?ms)^\s+type ` + name + ` struct \{.*?\}$`).FindString(string(manual))
		for field := range reflect.TypeOf(value).Fields() {
			if field.IsExported() {
				assert.Regexp(t, `\b`+field.Name+`\b`, listing, "the comment on %s", name)
			}
		}
	}
	for method := range reflect.TypeFor[sightline.Store[int]]().Methods() {
		assert.Regexp(t, `(?m)^\s+`+method.Name+`\(`, string(manual), "the comment on Store")
	}
}
