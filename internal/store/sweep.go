package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
)

// MinRetention is the shortest retention that is not for ever.
const MinRetention = grain

// abandonedAge is when a temporary object of no known job can no longer be on its way to one.
const abandonedAge = 24 * time.Hour

// Retention says how long objects stay. Zero is for ever.
type Retention struct {
	// Inputs counts from the last job that named an input.
	Inputs time.Duration
	// Results counts from a verdict. Outputs stay until the last manifest that names them has gone.
	Results time.Duration
}

// A Sweep removes what nothing needs any more. Any number may run at once, beside jobs.
type Sweep struct {
	Store Store
	// Seen and Removed count objects.
	Seen, Removed int
}

func (w *Sweep) walk(ctx context.Context, dir string, visit func(key string, info Info) error) error {
	return w.Store.Walk(ctx, dir, func(key string, info Info) error {
		w.Seen++
		return visit(key, info)
	})
}

func (w *Sweep) remove(ctx context.Context, key string) error {
	w.Removed++
	return w.Store.Delete(ctx, key)
}

func (w *Sweep) removeOlder(ctx context.Context, dir string, cutoff time.Time) error {
	return w.walk(ctx, dir, func(key string, info Info) error {
		if info.Created.Before(cutoff) {
			return w.remove(ctx, key)
		}
		return nil
	})
}

// removeStaged removes the staged files of the jobs that finished says so of.
func (w *Sweep) removeStaged(ctx context.Context, finished func(ref job.Ref, newest time.Time) (bool, error)) error {
	newest, counts := map[job.Ref]time.Time{}, map[job.Ref]int{}
	err := w.walk(ctx, key("staging"), func(key string, info Info) error {
		if names := strings.Split(key, "/"); len(names) > 4 {
			ref := job.Ref{Tenant: names[2], ID: names[3]}
			newest[ref], counts[ref] = later(newest[ref], info.Created), counts[ref]+1
		}
		return nil
	})
	for ref, at := range newest {
		var remove bool
		if err == nil {
			remove, err = finished(ref, at)
		}
		if remove {
			w.Removed, err = w.Removed+counts[ref], w.Store.DeleteAll(ctx, StagingDir(ref))
		}
	}
	return err
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Decided removes the staged files of jobs that have their verdict, which a killed process leaves.
func (w *Sweep) Decided(ctx context.Context) error {
	return w.removeStaged(ctx, func(ref job.Ref, _ time.Time) (bool, error) { return Decided(ctx, w.Store, ref) })
}

// Expired applies the retention, and removes temporary objects that were
// abandoned. Unfinished has the time at which each job in the queue was
// submitted. Retention is measured back from the oldest, so each keeps all that it found then.
func (w *Sweep) Expired(ctx context.Context, keep Retention, unfinished map[job.Ref]time.Time) error {
	now := time.Now()
	horizon := now
	for _, submitted := range unfinished {
		if submitted.Before(horizon) {
			horizon = submitted
		}
	}
	err := w.removeStaged(ctx, func(ref job.Ref, newest time.Time) (bool, error) {
		_, queued := unfinished[ref]
		return !queued && now.Sub(newest) > abandonedAge, nil
	})
	for _, dir := range []string{key("probes"), incoming} {
		err = errors.Join(err, w.removeOlder(ctx, dir, now.Add(-abandonedAge)))
	}
	lastUses, usesErr := w.lastUses(ctx)
	if usesErr != nil {
		return errors.Join(err, usesErr)
	}
	expire := func(kind string, retention time.Duration) error {
		// A use may be a grain later than its mark, and its manifest a little later still.
		cutoff := horizon.Add(-retention).Add(-2 * grain)
		return w.walk(ctx, key(kind), func(key string, info Info) error {
			if later(info.Created, lastUses[usesOf(objectOf(key))].at).After(cutoff) {
				return nil
			}
			return w.expire(ctx, key, lastUses[usesOf(objectOf(key))].key, cutoff, now)
		})
	}
	if keep.Inputs > 0 {
		err = errors.Join(err, expire("inputs", keep.Inputs))
	}
	if keep.Results > 0 {
		// Outputs go only once every manifest that could name them has.
		if manifestsErr := w.removeOlder(ctx, key("manifests"), horizon.Add(-keep.Results)); manifestsErr != nil {
			return errors.Join(err, manifestsErr)
		}
		err = errors.Join(err, expire("outputs", keep.Results))
	}
	return err
}

// expire removes an object that is still unused, and then its last mark if it has one.
func (w *Sweep) expire(ctx context.Context, key, lastMark string, cutoff, listed time.Time) error {
	removed, err := removeUnused(ctx, w.Store, key, cutoff, listed)
	if removed {
		w.Removed++
	}
	if removed && err == nil && lastMark != "" {
		return w.Store.Delete(ctx, lastMark)
	}
	return err
}

type mark struct {
	key string
	at  time.Time
}

// lastUses returns each object's newest mark. It removes older marks, and the notices of sweeps that died.
func (w *Sweep) lastUses(ctx context.Context) (map[string]mark, error) {
	marks := map[string]mark{}
	return marks, w.walk(ctx, usesDir, func(key string, info Info) error {
		if strings.HasSuffix(key, ".removing") {
			if time.Since(info.Created) > noticeLife {
				return w.Store.Delete(ctx, key)
			}
			return nil
		}
		newer, older := mark{key, info.Created}, marks[objectOf(key)]
		if older.at.After(newer.at) {
			newer, older = older, newer
		}
		// A recent mark may be what another sweep is about to look for.
		if marks[objectOf(key)] = newer; older.key != "" && time.Since(older.at) > abandonedAge {
			return w.Store.Delete(ctx, older.key)
		}
		return nil
	})
}
