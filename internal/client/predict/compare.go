package predict

import (
	"hash/crc32"
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// slack is the share of a step that is allowed for the arithmetic of float32.
const slack = 1.0 / 64

// agrees reports whether the server's state is what was predicted for its tick. It corrects what rounding explains.
func (h *history) agrees(t *tracked, id mirror.LocalID, s *state) bool {
	agreed := true
	for column, predicted := range h.columnsIn(s) {
		switch has := h.mirror.State.Has(id, column); {
		case !has || predicted == nil:
			agreed = agreed && has == (predicted != nil)
		case column.Plan == nil:
			agreed = agreed && predicted[0] == uint64(crc32.ChecksumIEEE(h.mirror.State.Bytes(id, column)))
		default:
			agreed = h.fieldsAgree(t, id, column, predicted) && agreed
		}
	}
	return agreed
}

func (h *history) fieldsAgree(t *tracked, id mirror.LocalID, column *schema.Column, predicted []uint64) bool {
	agreed, fields := true, column.Plan.Fields
	words := h.mirror.State.Words(id, column)
	for i, word := range words {
		switch f := &fields[i]; {
		case !f.Quantized():
			agreed = agreed && word == predicted[i]
		case f.Quaternion == nil:
			by, rounding := roundingError(f, predicted[i], word)
			if rounding && by != 0 {
				h.nudge(t, column, i, by)
			}
			agreed = agreed && rounding
		case f.Part == 0:
			by, rounding := rotationError(f, predicted[i:], words[i:])
			if rounding && by != (codec.Rodrigues{}) {
				h.nudgeRotation(t, column, i, f.Quaternion.Rounded(words[i:]), by)
			}
			agreed = agreed && rounding
		}
	}
	for i := range column.Plan.Refs {
		agreed = agreed && h.mirror.Entities.Ref(id, column, i) == entityIn(predicted[len(fields)+i])
	}
	return agreed
}

// roundingError reports whether rounding explains how a prediction differs from the server's word, and if so the least
// change after which it could have been rounded to that word.
//
// A client starts from rounded values, so it may be a step off and drift further. Only ever moving as far as it must
// brings it nearer to the server's exact value.
func roundingError(f *codec.Field, recorded, word uint64) (by float64, rounding bool) {
	step, off := 1/f.StepsPerUnit, f.Number(word)-math.Float64frombits(recorded)
	if f.Wraps {
		off = math.Remainder(off, f.Turn())
	}
	switch steps := math.Abs(off / step); {
	case steps <= 0.5+slack:
		return 0, true
	case math.Abs(steps-1) <= slack: // a game whose values are whole steps must not be left between two
		return off, true
	default:
		return off - math.Copysign(step/2, off), steps < 2-slack
	}
}

// nudge moves a quantized field in the world, and in every prediction from the last frame on.
func (h *history) nudge(t *tracked, column *schema.Column, field int, by float64) {
	for tick := h.mirror.Tick(); t.at(tick) != nil; tick++ {
		if words := h.wordsOf(t.at(tick), column); words != nil {
			words[field] = math.Float64bits(math.Float64frombits(words[field]) + by)
		}
	}
	if value, f := h.valueOf(t.entity, column), &column.Plan.Fields[field]; value != nil {
		f.SetFloat(value, f.Float(value)+by)
	}
}

// unround follows a restore. It puts back the predictions that were right, which are finer than the server's words.
func (h *history) unround(e ecs.Entity, id mirror.LocalID, s *state) {
	for column, predicted := range h.columnsIn(s) {
		if predicted == nil || column.Plan == nil {
			continue
		}
		words := h.mirror.State.Words(id, column)
		for i, word := range words {
			switch f := &column.Plan.Fields[i]; {
			case !f.Quantized():
			case f.Quaternion == nil:
				if by, _ := roundingError(f, predicted[i], word); by == 0 {
					f.SetFloat(h.valueOf(e, column), math.Float64frombits(predicted[i]))
				}
			case f.Part == 0:
				if by, _ := rotationError(f, predicted[i:], words[i:]); by == (codec.Rodrigues{}) {
					f.Quaternion.SetRotation(h.valueOf(e, column), codec.RodriguesFromBits(predicted[i:]))
				}
			}
		}
	}
}
