package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
)

// parseDefault returns a pointer to the value that a default tag gives, and no value for no tag.
func parseDefault(n *node, text *string) (reflect.Value, error) {
	if text == nil {
		return reflect.Value{}, nil
	}
	value := reflect.New(n.typ)
	switch {
	case *text == "":
	case n.kind == stringKind:
		value.Elem().SetString(*text)
	case n.kind == numberKind:
		if err := parseNumber(value.Elem(), *text); err != nil {
			return value, fmt.Errorf("%q is no finite %v", *text, n.typ.Kind())
		}
	default:
		return value, errors.New("only a number, a bool or a string takes a value: a bare default gives any field its zero value")
	}
	return value, nil
}

func parseNumber(into reflect.Value, text string) error {
	switch {
	case into.CanInt():
		number, err := strconv.ParseInt(text, 10, into.Type().Bits())
		into.SetInt(number)
		return err
	case into.CanUint():
		number, err := strconv.ParseUint(text, 10, into.Type().Bits())
		into.SetUint(number)
		return err
	case into.CanFloat():
		number, err := strconv.ParseFloat(text, into.Type().Bits())
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return strconv.ErrRange
		}
		into.SetFloat(number)
		return err
	}
	truth, err := strconv.ParseBool(text)
	into.SetBool(truth)
	return err
}

// checkDefaults refuses one that a server would not take from a client.
func checkDefaults(root *node) error {
	for _, n := range root.reachable() {
		for _, m := range n.members {
			if !m.declared.IsValid() {
				continue
			}
			if _, err := m.encodeAlone(m.declared); err != nil {
				return fmt.Errorf("the default of field %s.%s: %w", n.path, m.Name, err)
			}
		}
	}
	return nil
}

// encodeAlone encodes what value points to. A number out of range is clamped, and also an error.
func (n *node) encodeAlone(value reflect.Value) ([]byte, error) {
	var encoded Encoded
	clamped, err := (&Codec{Type: n.typ, root: n}).Encode(&encoded, value.UnsafePointer(), MaxValueSize)
	return encoded.Bytes, errors.Join(clamped, err)
}
