package codec

import (
	"errors"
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
	// precision is the greatest error of a rotation, in degrees.
	precision float64
	// turn is a whole turn in an angle's unit, or 0. A positive angle arrives from 0 up, and any other around 0.
	turn                 float64
	positive, quaternion bool
}

var turns = map[string]float64{"degrees": 360, "radians": 2 * math.Pi}

func parseTag(text string) (t tag, err error) {
	has := map[string]bool{}
	for setting := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(setting, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if err := t.set(key, value); err != nil {
			return t, fmt.Errorf("%q %w", setting, err)
		}
		has[key] = true
	}
	t.ranged = has["min"]
	rotation := has["quaternion"] || has["angle"]
	switch {
	case has["min"] != has["max"]:
		err = fmt.Errorf("%q needs both min and max, or neither", text)
	case has["step"] && !ValidStep(t.step):
		err = fmt.Errorf("step is %v, but must be finite and above 0", t.step)
	case rotation && (has["min"] || has["step"] || has["quaternion"] && has["angle"]):
		err = fmt.Errorf("%q must be only one of a quaternion, an angle, and a number with a range or step", text)
	case rotation != has["precision"]:
		err = fmt.Errorf("%q: a quaternion or an angle needs a precision, and nothing else takes one", text)
	case rotation && !(t.precision >= finestPrecision && t.precision <= coarsestPrecision):
		err = fmt.Errorf("precision is %v, but must be from %v to %v degrees", t.precision, finestPrecision, coarsestPrecision)
	case has["positive"] && !has["angle"]:
		err = fmt.Errorf("%q: only an angle can be positive", text)
	}
	return t, err
}

func (t *tag) set(key, value string) (err error) {
	numbers := map[string]*float64{"min": &t.min, "max": &t.max, "step": &t.step, "precision": &t.precision}
	flags := map[string]*bool{"quaternion": &t.quaternion, "positive": &t.positive}
	switch {
	case numbers[key] != nil:
		*numbers[key], err = strconv.ParseFloat(value, 64)
		if err != nil {
			return fmt.Errorf("is not %s=NUMBER", key)
		}
	case flags[key] != nil && value == "":
		*flags[key] = true
	case key == "angle" && turns[value] != 0:
		t.turn = turns[value]
	default:
		return errors.New("is not min=NUMBER, max=NUMBER, step=NUMBER, quaternion, angle=degrees, angle=radians, positive or precision=DEGREES")
	}
	return nil
}

// ValidStep reports whether a float can be quantized by a step.
func ValidStep(step float64) bool { return step > 0 && !math.IsInf(step, 0) && !math.IsInf(1/step, 0) }

// tagOf returns the tag of a field that is sent. One with no tag of its own takes the inherited one.
func tagOf(path string, field reflect.StructField, inherited tag) (tag, error) {
	if !field.IsExported() && !field.Anonymous {
		return tag{}, fmt.Errorf("field %s is unexported: export it to send it, or tag it `sightline:\"-\"`", path)
	}
	text, tagged := field.Tag.Lookup(tagName)
	if !tagged {
		return inherited, nil
	}
	own, err := parseTag(text)
	if err != nil {
		return own, fmt.Errorf("the tag of field %s: %w", path, err)
	}
	return own, nil
}
