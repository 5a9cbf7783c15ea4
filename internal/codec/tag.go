package codec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

const tagName = "sightline"

// tag is what a field's `sightline:"..."` says, with what the field inherits from those above it.
type tag struct {
	numberTag
	// lengths is what maxlen says, such as "8/32": a greatest length for each level of strings, slices and maps.
	lengths string
	drawing drawing
}

// drawing says how the numbers beneath a field are drawn between two updates. By default floats glide, and integers step.
type drawing uint8

const (
	glide drawing = 1 + iota
	discrete
)

var drawings = map[string]drawing{"glide": glide, "discrete": discrete}

// numberTag covers every number beneath the field that has it.
type numberTag struct {
	min, max, step float64
	ranged         bool
	// precision is the greatest error of a rotation, in degrees.
	precision float64
	// turn is a whole turn in an angle's unit, or 0. A positive angle arrives from 0 up, and any other around 0.
	turn                 float64
	positive, quaternion bool
}

// settings are what one field's own tag says.
type settings struct {
	tag
	// omit is "-", and send admits an embedded field whose type is unexported.
	omit, send bool
	// fallback is what follows "default=", or "" for a bare "default". It is nil without either.
	fallback *string
}

// takeLength returns the greatest length at this level, or 0, and the tag for the levels inside it.
func (t tag) takeLength() (length int, inner tag) {
	first, rest, _ := strings.Cut(t.lengths, "/")
	length, _ = strconv.Atoi(first) // it was checked when it was parsed
	return length, tag{t.numberTag, rest, t.drawing}
}

// over fills in what a field's own tag leaves unsaid.
func (t tag) over(inherited tag) tag {
	return tag{cmp.Or(t.numberTag, inherited.numberTag), cmp.Or(t.lengths, inherited.lengths), cmp.Or(t.drawing, inherited.drawing)}
}

// checkApplies refuses a tag that nothing beneath its field takes.
func (t tag) checkApplies(n *node) error {
	takesNumber := func(n *node) bool { return n.kind <= quaternionKind && n.tag.numberTag == t.numberTag }
	if t.numberTag != (numberTag{}) && n.find(takesNumber) == nil {
		return errors.New("it holds no number that the tag could apply to (maxlen limits a length, and a map's keys take only their own tags)")
	}
	innermost := t.lengths[strings.LastIndex(t.lengths, "/")+1:]
	if t.lengths != "" && n.find(func(n *node) bool { return n.maxLength > 0 && n.tag.lengths == innermost }) == nil {
		return fmt.Errorf("it holds no string, slice or map that the length %s could apply to", innermost)
	}
	return nil
}

// cutPair takes one key and its value off a struct's tag, as package reflect reads them.
func cutPair(tag string) (key, rest string, found bool) {
	key, rest, _ = strings.Cut(strings.TrimLeft(tag, " "), ":")
	badKey := key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r == '"' || r == 0x7f })
	if badKey || !strings.HasPrefix(rest, `"`) {
		return "", tag, false
	}
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return key, rest[i+1:], true
		}
	}
	return "", tag, false
}

// lookUp is StructTag.Lookup, but refuses what that would pass over in silence: a mistyped "-" would send a secret.
func lookUp(whole reflect.StructTag) (text string, found bool, err error) {
	mentions := func(text string) bool { return strings.Contains(strings.ToLower(text), tagName) }
	rest, keys := string(whole), 0
	for key, after, more := cutPair(rest); more; key, after, more = cutPair(rest) {
		rest = after
		if mentions(key) {
			keys++
		}
	}
	text, found = whole.Lookup(tagName)
	if keys > 1 || keys == 1 && !found || strings.TrimSpace(rest) != "" && mentions(string(whole)) {
		return "", false, fmt.Errorf("`%s` is malformed: write `%s:\"...\"` once, with spaces between it and other keys", whole, tagName)
	}
	return text, found, nil
}

// settingsOf refuses a field that may not be sent as it is declared.
func settingsOf(path string, field reflect.StructField) (s settings, err error) {
	text, tagged, err := lookUp(field.Tag)
	s.omit = text == "-" || field.Name == "_" && !tagged
	if tagged && !s.omit {
		s, err = parseTag(text)
	}
	hiddenEmbedded := field.Anonymous && !field.IsExported()
	switch {
	case err != nil:
		err = fmt.Errorf("the tag of field %s: %w", path, err)
	case s.omit:
	case hiddenEmbedded && !s.send:
		err = fmt.Errorf("field %s is unexported: tag it `sightline:\"send\"` to send it, or `sightline:\"-\"`", path)
	case !field.IsExported() && !field.Anonymous:
		err = fmt.Errorf("field %s is unexported: export it to send it, or tag it `sightline:\"-\"`", path)
	case s.send && !hiddenEmbedded:
		err = fmt.Errorf("the tag of field %s: send is only for an embedded field that is unexported", path)
	}
	return s, err
}

func parseTag(text string) (s settings, err error) {
	has := map[string]bool{}
	for setting := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(setting, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if has[key] {
			return s, fmt.Errorf("%q has %s twice", text, key)
		}
		if err := s.set(key, value); err != nil {
			return s, fmt.Errorf("%q %w", setting, err)
		}
		has[key] = true
	}
	s.ranged = has["min"]
	rotation := has["quaternion"] || has["angle"]
	switch {
	case has["min"] != has["max"]:
		err = fmt.Errorf("%q needs both min and max, or neither", text)
	case has["step"] && !ValidStep(s.step):
		err = fmt.Errorf("step is %v, but must be finite and above 0", s.step)
	case rotation && (has["min"] || has["step"] || has["quaternion"] && has["angle"]):
		err = fmt.Errorf("%q must be only one of a quaternion, an angle, and a number with a range or step", text)
	case rotation != has["precision"]:
		err = fmt.Errorf("%q: a quaternion or an angle needs a precision, and nothing else takes one", text)
	case rotation && (s.precision < finestPrecision || s.precision > coarsestPrecision):
		err = fmt.Errorf("precision is %v, but must be from %v to %v degrees", s.precision, finestPrecision, coarsestPrecision)
	case has["positive"] && !has["angle"]:
		err = fmt.Errorf("%q: only an angle can be positive", text)
	}
	return s, err
}

var turns = map[string]float64{"degrees": 360, "radians": 2 * math.Pi}

// validLengths takes counts from 1, between slashes. Each has nine digits at most, which fit an int on every machine.
func validLengths(text string) bool {
	for count := range strings.SplitSeq(text, "/") {
		if count == "" || count[0] == '0' || len(count) > 9 || strings.Trim(count, "0123456789") != "" {
			return false
		}
	}
	return true
}

func (s *settings) set(key, value string) error {
	numbers := map[string]*float64{"min": &s.min, "max": &s.max, "step": &s.step, "precision": &s.precision}
	flags := map[string]*bool{"quaternion": &s.quaternion, "positive": &s.positive, "send": &s.send}
	switch {
	case numbers[key] != nil:
		number, err := strconv.ParseFloat(value, 64)
		if err != nil || math.IsNaN(number) {
			return fmt.Errorf("is not %s=NUMBER", key)
		}
		*numbers[key] = number
	case flags[key] != nil && value == "":
		*flags[key] = true
	case drawings[key] != 0 && value == "" && s.drawing == 0:
		s.drawing = drawings[key]
	case key == "default":
		s.fallback = &value
	case key == "angle" && turns[value] != 0:
		s.turn = turns[value]
	case key == "maxlen" && validLengths(value):
		s.lengths = value
	default:
		return errors.New("is not min=NUMBER, max=NUMBER, step=NUMBER, maxlen=COUNT (from 1), quaternion, angle=degrees, angle=radians, " +
			"positive, precision=DEGREES, default, default=VALUE, send, or one of glide and discrete")
	}
	return nil
}

// ValidStep reports whether a float can be quantized by a step.
func ValidStep(step float64) bool { return step > 0 && !math.IsInf(step, 0) && !math.IsInf(1/step, 0) }
