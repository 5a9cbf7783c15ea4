package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Log names one of a worker's. It starts another whenever one is sealed.
func Log(worker uint64, count int) Journal { return Journal(fmt.Sprint(worker, "-", count)) }

// NamesOf names a gateway's log.
func NamesOf(gateway uint64) Journal { return Journal(fmt.Sprint(gateway, "-names")) }

// Writer returns a log's node, and 0 for any other journal.
func (j Journal) Writer() uint64 {
	name, _, isLog := strings.Cut(string(j), "-")
	writer, err := strconv.ParseUint(name, 10, 64)
	if !isLog || err != nil {
		return 0
	}
	return writer
}

// Seal ends a log with an empty page, which shuts its writer out, and returns the pages before that.
func (s *Store) Seal(ctx context.Context, log Journal) ([]Page, error) {
	for {
		pages, chunks, err := s.Read(ctx, log)
		if err != nil {
			return nil, err
		}
		if last := len(pages) - 1; last >= 0 && len(pages[last].Data) == 0 {
			return pages[:last], nil
		}
		_, err = s.Append(ctx, log, Last(chunks), nil)
		if !errors.Is(err, ErrFenced) {
			return pages, err
		}
	}
}

// Shorten frees a log's messages before the one with a sequence number.
func (s *Store) Shorten(ctx context.Context, log Journal, before uint64) error {
	return s.purge(ctx, log, jetstream.WithPurgeSequence(before))
}

// Empty frees all of a sealed log but its seal, which must go on shutting its writer out.
func (s *Store) Empty(ctx context.Context, log Journal) error {
	return s.purge(ctx, log, jetstream.WithPurgeKeep(1))
}

// Remove frees all of a log.
func (s *Store) Remove(ctx context.Context, log Journal) error {
	return s.purge(ctx, log, jetstream.WithPurgeKeep(0))
}

func (s *Store) purge(ctx context.Context, log Journal, which jetstream.StreamPurgeOpt) error {
	return s.persist(ctx, func(ctx context.Context) error {
		return s.journals.Purge(ctx, jetstream.WithPurgeSubject(s.subject(log)), which)
	})
}

// Logs lists those that have more than a seal.
func (s *Store) Logs(ctx context.Context) (logs []Journal, err error) {
	stream, err := s.js.Stream(ctx, s.Name+"-journals") // a handle of its own, since Info writes to it
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(s.Name+".journal.*"))
	if err != nil {
		return nil, err
	}
	for subject, messages := range info.State.Subjects {
		if j := Journal(strings.TrimPrefix(subject, s.Name+".journal.")); j.Writer() != 0 && (messages > 1 || j == NamesOf(j.Writer())) {
			logs = append(logs, j)
		}
	}
	return logs, nil
}
