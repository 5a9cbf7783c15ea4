package ecs

import (
	"context"
	"fmt"
	"time"
)

// maxCatchUp is how far RunAtRate may fall behind before it gives up the time, rather than race through it.
const maxCatchUp = 250 * time.Millisecond

// RunAtRate calls tick so many times a second, until it fails or ctx ends. The end of ctx is no error.
func RunAtRate(ctx context.Context, perSecond int, tick func() error) error {
	if perSecond < 1 {
		return fmt.Errorf("the rate is %d a second, but must be 1 or more", perSecond)
	}
	period, timer := time.Second/time.Duration(perSecond), time.NewTimer(0)
	defer timer.Stop()
	for due := time.Now(); ctx.Err() == nil; {
		if err := tick(); err != nil {
			return err
		}
		due = due.Add(period)
		if time.Since(due) > maxCatchUp {
			due = time.Now()
		}
		timer.Reset(time.Until(due))
		select {
		case <-ctx.Done():
		case <-timer.C:
		}
	}
	return nil
}
