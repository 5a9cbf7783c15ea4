package journal

import (
	"context"

	"github.com/sightline/sightline/cluster/internal/store"
)

// Collect frees the logs that no checkpoint needs, among those whose writers are gone.
func Collect(ctx context.Context, journals *store.Journals, gone func(writer uint64) bool) error {
	logs, err := journals.Logs(ctx)
	for i := 0; i < len(logs) && err == nil; i++ {
		err = collect(ctx, journals, logs[i], gone)
	}
	return err
}

func collect(ctx context.Context, journals *store.Journals, log store.Journal, gone func(writer uint64) bool) error {
	if !gone(log.Writer()) {
		return nil
	} else if log == store.NamesOf(log.Writer()) {
		return journals.Remove(ctx, log)
	}
	pages, err := journals.Seal(ctx, log)
	if err != nil {
		return err
	}
	regions := map[uint16]bool{}
	for _, page := range pages {
		entries, err := Unmarshal[[]Entry](Version, page.Data)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			for _, region := range entry.Regions {
				regions[region] = true
			}
		}
	}
	for region := range regions {
		if needed, err := names(ctx, journals, region, log); needed || err != nil {
			return err
		}
	}
	return journals.Empty(ctx, log)
}

// names reports a region whose last checkpoint goes on in a log.
func names(ctx context.Context, journals *store.Journals, region uint16, log store.Journal) (bool, error) {
	pages, _, err := journals.Read(ctx, store.OfRegion(region))
	if err != nil || len(pages) == 0 {
		return false, err
	}
	last, err := Unmarshal[Checkpoint](Version, pages[len(pages)-1].Data)
	return last.Log == log, err
}
