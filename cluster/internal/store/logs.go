package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Log names one of a worker'j. It starts another whenever one is sealed.
func Log(worker uint64, count int) Journal { return Journal(fmt.Sprint(worker, "-", count)) }

// NamesOf names a gateway's log.
func NamesOf(gateway uint64) Journal { return Journal(fmt.Sprint(gateway, "-names")) }

// Writer returns a log's node, and 0 for any other journal.
func (j Journal) Writer() uint64 {
	name, _, isLog := strings.Cut(string(j), "-")
	if !isLog {
		return 0
	}
	return ParseNumber(name)
}

// Seal ends a log with an empty page, which shuts its writer out, and returns the pages before that.
func (j *Journals) Seal(ctx context.Context, log Journal) ([]Page, error) {
	for {
		pages, chunks, err := j.Read(ctx, log)
		if err != nil {
			return nil, err
		}
		if last := len(pages) - 1; last >= 0 && len(pages[last].Data) == 0 {
			return pages[:last], nil
		}
		_, err = j.Append(ctx, log, Last(chunks), nil)
		if !errors.Is(err, ErrFenced) {
			return pages, err
		}
	}
}

// Shorten frees a log's messages before the one with a sequence number.
func (j *Journals) Shorten(ctx context.Context, log Journal, before uint64) error {
	return j.purge(ctx, log, jetstream.WithPurgeSequence(before))
}

// Empty frees all of a sealed log but its seal, which must go on shutting its writer out.
func (j *Journals) Empty(ctx context.Context, log Journal) error {
	return j.purge(ctx, log, jetstream.WithPurgeKeep(1))
}

// Remove frees all of a log.
func (j *Journals) Remove(ctx context.Context, log Journal) error {
	return j.purge(ctx, log, jetstream.WithPurgeKeep(0))
}

func (j *Journals) purge(ctx context.Context, log Journal, which jetstream.StreamPurgeOpt) error {
	return j.persist(ctx, func(ctx context.Context) error {
		return j.stream.Purge(ctx, jetstream.WithPurgeSubject(j.subject(log)), which)
	})
}

// Logs lists those that have more than a seal.
func (j *Journals) Logs(ctx context.Context) (logs []Journal, err error) {
	stream, err := j.js.Stream(ctx, j.streamName(journalsSuffix)) // a handle of its own, since Info writes to it
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(j.subject("*")))
	if err != nil {
		return nil, err
	}
	for subject, messages := range info.State.Subjects {
		if log := Journal(strings.TrimPrefix(subject, j.subject(""))); log.Writer() != 0 && (messages > 1 || log == NamesOf(log.Writer())) {
			logs = append(logs, log)
		}
	}
	return logs, nil
}
