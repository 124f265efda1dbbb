package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/skilleffect/skilleffect/loadtest/rig"
)

// Crash kills `skilleffect serve` in each burst of jobs, and checks that all that it acknowledged get their verdicts.
func Crash(ctx context.Context, options rig.Options, seed uint64, count, kills int, out io.Writer) error {
	return onRig(ctx, options, out, func(bench *rig.Rig, f *findings) error {
		data := filepath.Join(bench.Dir, "data")
		serve, err := bench.Serve(ctx, "serve", tenants, "--data", data, "--slots", fmt.Sprint(slots))
		if err != nil {
			return err
		}
		random := rand.New(rand.NewPCG(seed, 3))
		jobs := makeJobs(random, count)
		f.play(ctx, []*rig.Service{serve}, jobs, kills, func(int) {
			for before := f.acknowledged.Load(); f.acknowledged.Load() == before && f.unfinished.Load() > 0 && rig.Sleep(ctx, time.Millisecond); {
			}
			rig.Sleep(ctx, time.Duration(random.Int64N(int64(500*time.Millisecond))))
			serve.Kill()
			f.logf("killed serve with %d jobs acknowledged and %d unfinished", f.acknowledged.Load(), f.unfinished.Load())
			if err := serve.Start(ctx); err != nil {
				f.breach(servicesLast, "%v", err)
			}
		}, func() {})
		f.checkLosses(len(jobs))
		f.awaitClean(ctx, func() error {
			staged, err := fs.Glob(os.DirFS(data), "store/v1/staging/*/*/*")
			if len(staged) > 0 {
				err = errors.New("the staged file " + staged[0])
			}
			return errors.Join(err, hostLeftovers(serve, slots))
		})
		f.stopClean(ctx, serve)
		return nil
	})
}
