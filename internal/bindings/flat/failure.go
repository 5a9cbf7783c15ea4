package flat

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/transport"
)

// Failure is the reply of a call that failed, from which a runtime makes its exception.
type Failure struct {
	// Kind is "argument", "dead", "closed", "backlog", "stale", "panic" or "error".
	Kind, Message string
	// Code and Reason are those of a [transport.Closed], if one ended the connection.
	Code, Reason string
}

func (f *Failure) Error() string { return f.Message }

func fail(kind, format string, args ...any) error {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func wrongArgument(format string, args ...any) error { return fail("argument", format, args...) }

// appendFailure cuts the texts to fit LeastRoom.
func appendFailure(to []byte, err error) []byte {
	failure := Failure{Kind: "error", Message: err.Error()}
	if own, is := errors.AsType[*Failure](err); is {
		failure = *own
	} else if closed, is := errors.AsType[*transport.Closed](err); is {
		failure.Kind, failure.Code, failure.Reason = "closed", closed.Code.String(), closed.Reason
	} else if _, is := errors.AsType[*sightline.PanicError](err); is {
		failure.Kind = "panic"
	} else if errors.Is(err, sightline.ErrBacklog) {
		failure.Kind = "backlog"
	}
	failure.Message, failure.Reason = cut(failure.Message, LeastRoom*3/4), cut(failure.Reason, LeastRoom/5)
	return codec.Marshal(to, &failure, nil)
}

func cut(text string, most int) string { return strings.ToValidUTF8(text[:min(len(text), most)], "") }
