package schema

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

const tagName = "sightline"

// tag is what `sightline:"min=0,max=100,step=0.5"` says. It covers every number beneath the field that has it.
type tag struct {
	min, max, step float64
	ranged         bool
}

func parseTag(text string) (tag, error) {
	numbers := map[string]float64{}
	for setting := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(setting, "=")
		name = strings.TrimSpace(name)
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || name != "min" && name != "max" && name != "step" {
			return tag{}, fmt.Errorf("%q is not min=NUMBER, max=NUMBER or step=NUMBER", setting)
		}
		numbers[name] = number
	}
	low, hasMin := numbers["min"]
	high, hasMax := numbers["max"]
	step, hasStep := numbers["step"]
	if hasMin != hasMax {
		return tag{}, fmt.Errorf("%q needs both min and max, or neither", text)
	}
	if hasStep && !validStep(step) {
		return tag{}, fmt.Errorf("step is %v, but must be finite and above 0", step)
	}
	return tag{low, high, step, hasMin}, nil
}

func validStep(step float64) bool { return step > 0 && !math.IsInf(step, 0) && !math.IsInf(1/step, 0) }

// member is a struct field that is sent.
type member struct {
	reflect.StructField
	path   string
	limits tag
}

// members lists the fields of a struct that are sent. One with no tag of its own takes the inherited one.
func members(path string, typ reflect.Type, inherited tag) ([]member, error) {
	var list []member
	for field := range typ.Fields() {
		m := member{field, path + "." + field.Name, inherited}
		text, tagged := field.Tag.Lookup(tagName)
		if text == "-" || field.Name == "_" {
			continue
		}
		if !field.IsExported() && !field.Anonymous {
			return nil, fmt.Errorf("field %s is unexported: export it to send it, or tag it `sightline:\"-\"`", m.path)
		}
		if tagged {
			var err error
			if m.limits, err = parseTag(text); err != nil {
				return nil, fmt.Errorf("the tag of field %s: %w", m.path, err)
			}
		}
		list = append(list, m)
	}
	return list, nil
}
