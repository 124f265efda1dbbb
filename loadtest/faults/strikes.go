package faults

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

// A fault breaks something, calls hold, and mends it.
type fault struct {
	name string
	// target is what no other fault may have meanwhile.
	target *rig.Process
	// workers should be running a job when it strikes.
	workers []*rig.Service
	inflict func(ctx context.Context, hold func()) error
}

// A strike is a fault with its times.
type strike struct {
	fault
	delay, length time.Duration
}

// plan has each kind of fault once in each round.
func (r *run) plan(random *rand.Rand) (plan []strike, _ error) {
	for range r.Rounds {
		faults := slices.DeleteFunc(r.faults(random), func(f fault) bool { return !strings.Contains(f.name, r.Only) })
		if len(faults) == 0 {
			return nil, fmt.Errorf("no fault has %q in its name", r.Only)
		}
		random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		for _, f := range faults {
			plan = append(plan, strike{f, time.Duration(random.Int64N(int64(r.Gap / 4))), time.Duration(random.Int64N(int64(2 * r.Gap)))})
		}
	}
	return plan, nil
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// faults returns one fault of each kind, on targets chosen at random.
func (r *run) faults(random *rand.Rand) (faults []fault) {
	f := r.fleet
	add := func(one fault) {
		one.workers = f.Workers
		if i := slices.IndexFunc(f.Workers, func(s *rig.Service) bool { return s.Process == one.target }); i >= 0 {
			one.workers = f.Workers[i : i+1]
		}
		faults = append(faults, one)
	}
	for _, services := range [][]*rig.Service{f.Gateways, f.Admitters, f.Workers, f.Publishers} {
		add(kill(pick(random, services).Process))
		add(freeze(pick(random, services).Process))
		add(drain(pick(random, services).Process))
		add(cut(pick(random, services), pick(random, []string{"nats", "redis", "store"})))
	}
	for _, servers := range [][]*rig.Server{f.NATS, {f.Redis}, {f.MinIO.Server}} {
		add(kill(pick(random, servers).Process))
		add(freeze(pick(random, servers).Process))
	}
	add(cut(pick(random, f.Workers), "nats"))
	frozen, isolated := pick(random, f.Workers), pick(random, f.Workers)
	add(r.pastTheLease(frozen, freeze(frozen.Process)))
	add(r.pastTheLease(isolated, cut(isolated, "redis")))
	add(wipe(f.Redis))
	add(rewind(f.Redis))
	add(fill(pick(random, f.Workers)))
	add(killVMs(pick(random, f.Workers)))
	return faults
}

func (r *run) strike(ctx context.Context, s strike) {
	lock, _ := r.busy.LoadOrStore(s.target, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	if !rig.Sleep(ctx, s.delay) {
		return
	}
	for start := time.Now(); len(runningJobs(s.workers)) == 0 && time.Since(start) < r.Gap/2; {
		time.Sleep(10 * time.Millisecond)
	}
	r.logf("%s for %.1fs; %d jobs are running", s.name, s.length.Seconds(), len(runningJobs(r.fleet.Workers)))
	if !s.target.Alive() {
		r.breach(servicesLast, "%s ended by itself", s.target.Name)
	}
	if err := s.inflict(ctx, func() { rig.Sleep(ctx, s.length) }); err != nil && ctx.Err() == nil {
		r.breach(servicesLast, "%s: %v", s.name, err)
	}
}

// pastTheLease makes a fault on a worker outlast its leases, and checks that its jobs do not.
func (r *run) pastTheLease(worker *rig.Service, f fault) fault {
	inflict := f.inflict
	f.name += " past its leases and on"
	f.inflict = func(ctx context.Context, hold func()) error {
		return inflict(ctx, func() {
			rig.Sleep(ctx, ledger.DefaultTerm+time.Second) // a busy machine is slow to take a process apart
			for dir, job := range runningJobs([]*rig.Service{worker}) {
				if hasWorked(job.pid) && ctx.Err() == nil {
					r.breach(deadInTime, "the VM in %s still runs", dir)
				}
			}
			hold()
		})
	}
	return f
}

func kill(p *rig.Process) fault {
	return fault{name: "kill " + p.Name, target: p, inflict: func(ctx context.Context, hold func()) error {
		p.Kill()
		hold()
		return p.Revive(ctx)
	}}
}

func freeze(p *rig.Process) fault {
	return fault{name: "freeze " + p.Name, target: p, inflict: func(_ context.Context, hold func()) error {
		p.Freeze()
		hold()
		p.Thaw()
		return nil
	}}
}

func stop(ctx context.Context, p *rig.Process) error {
	ctx, cancel := context.WithTimeout(ctx, stall)
	defer cancel()
	return p.Stop(ctx)
}

func drain(p *rig.Process) fault {
	return fault{name: "drain " + p.Name, target: p, inflict: func(ctx context.Context, hold func()) error {
		err := stop(ctx, p)
		hold()
		return errors.Join(err, p.Revive(ctx))
	}}
}

func cut(s *rig.Service, link string) fault {
	return fault{name: "cut " + s.Name + " from " + link, target: s.Process, inflict: func(_ context.Context, hold func()) error {
		for _, proxy := range s.Links[link] {
			proxy.Cut()
			defer proxy.Mend()
		}
		hold()
		return nil
	}}
}

// replaceData restarts a server at once with other data, so that jobs still run on the leases that it forgot.
func replaceData(ctx context.Context, s *rig.Server, data string) error {
	s.Kill()
	return errors.Join(os.RemoveAll(s.Data), os.Rename(data, s.Data), s.Revive(ctx))
}

func wipe(s *rig.Server) fault {
	return fault{name: "restart " + s.Name + " without its data", target: s.Process, inflict: func(ctx context.Context, _ func()) error {
		empty := s.Data + "-empty"
		return errors.Join(os.Mkdir(empty, 0o755), replaceData(ctx, s, empty))
	}}
}

// rewind is a failover to a replica that lags, or a start from a snapshot.
func rewind(s *rig.Server) fault {
	return fault{name: "restart " + s.Name + " with older data", target: s.Process, inflict: func(ctx context.Context, hold func()) error {
		older := s.Data + "-older"
		s.Freeze()
		err := os.CopyFS(older, os.DirFS(s.Data))
		s.Thaw()
		hold()
		return errors.Join(err, replaceData(ctx, s, older))
	}}
}

func fill(worker *rig.Service) fault {
	return fault{name: "fill the scratch disk of " + worker.Name, target: worker.Process, inflict: func(_ context.Context, hold func()) error {
		err := worker.Scratch.Fill()
		hold()
		return errors.Join(err, worker.Scratch.Free())
	}}
}

// killVMs also kills the processes that wait for a job.
func killVMs(worker *rig.Service) fault {
	return fault{name: "kill the VMs of " + worker.Name, target: worker.Process, inflict: func(context.Context, func()) error {
		for _, group := range worker.Cgroup.Jobs() {
			for _, pid := range group.Pids() {
				if pid != worker.Pid() { // one of its threads is there while it starts a VM
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			}
		}
		return nil
	}}
}
