package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// Jobs share inputs and outputs, so these are kept from their last use, and an
// object cannot be touched. A user of an old object therefore writes a mark and
// then looks for a notice of removal; a sweep writes the notice and then looks
// for marks. One of the two sees the other.
const (
	// grain is how long an object's creation, or one mark, stands for later uses.
	grain = time.Hour
	// removalTime is how long a sweep may act on its notice, and noticeLife how long others heed it.
	removalTime = time.Minute
	noticeLife  = 10 * time.Minute
)

var errRemoving = errors.New("it is past its retention and being removed; try again")

const usesDir = layout + "/uses"

// usesOf is the start of the keys of an object's marks and notice.
func usesOf(key string) string { return usesDir + strings.TrimPrefix(key, layout) }

func markKey(key string, at time.Time) string {
	return fmt.Sprint(usesOf(key), ".", at.Truncate(grain).Unix())
}

func noticeKey(key string) string { return usesOf(key) + ".removing" }

// Use is Stat for an input or output that a job will rely on: one that it finds is kept for a whole retention from now.
func Use(ctx context.Context, s Store, key string) (Info, error) {
	info, err := s.Stat(ctx, key)
	if err != nil || time.Since(info.Created) < grain {
		return info, err
	}
	mark := markKey(key, time.Now())
	if _, err = s.Stat(ctx, mark); errors.Is(err, fs.ErrNotExist) {
		err = s.Create(ctx, mark, strings.NewReader(""))
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return Info{}, fmt.Errorf("store: marking %s as used: %s", key, err.Error()) // never fs.ErrNotExist, which is about the object
	}
	notice, err := s.Stat(ctx, noticeKey(key))
	if err == nil && time.Since(notice.Created) < noticeLife {
		return Info{}, fmt.Errorf("store: %s: %w", key, errRemoving)
	} else if ifPresent(err) != nil {
		return Info{}, err
	}
	return s.Stat(ctx, key) // a sweep may have finished since the first look
}

// removeUnused removes key unless its object was made after cutoff, or used since marks were listed.
func removeUnused(ctx context.Context, s Store, key string, cutoff, listed time.Time) (removed bool, err error) {
	object := objectOf(key)
	ctx, cancel := context.WithTimeout(ctx, removalTime)
	defer cancel()
	if err := s.Create(ctx, noticeKey(object), strings.NewReader("")); errors.Is(err, fs.ErrExist) {
		return false, nil // another sweep has it
	} else if err != nil {
		return false, err
	}
	removed, err = isUnused(ctx, s, object, cutoff, listed)
	if removed {
		err = s.Delete(ctx, key)
	}
	if removed && err != nil { // the removal may yet happen, so the notice stays
		return false, err
	}
	return removed, errors.Join(err, s.Delete(ctx, noticeKey(object)))
}

func isUnused(ctx context.Context, s Store, object string, cutoff, listed time.Time) (bool, error) {
	// An hour on each side allows for other hosts' clocks.
	for hour := listed.Add(-grain); hour.Before(time.Now().Add(2 * grain)); hour = hour.Add(grain) {
		if _, err := s.Stat(ctx, markKey(object, hour)); !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	info, err := s.Stat(ctx, object) // it may have been removed and made again
	if ifPresent(err) != nil {
		return false, err
	}
	return info.Created.Before(cutoff), nil
}

// objectOf drops the suffix of what is kept beside an object. Names in keys have their dots escaped.
func objectOf(key string) string {
	object, _, _ := strings.Cut(key, ".")
	return object
}
