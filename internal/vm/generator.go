package vm

import (
	"iter"
	"runtime"
	"sync"
	"weak"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// coroutineStack is what a suspended generator's goroutine is taken to hold.
const coroutineStack = 8 * mem.KiB

// generator is a generator expression, which is a loop, or a call of a generator function, which is a coroutine.
type generator struct {
	loop      *loop
	element   borrowing
	coroutine *coroutine
	// running stays set after an exception.
	running bool
	// bornAt is the thread's unorderedDepth when it was made.
	bornAt int
}

func (*generator) Type() *Type { return GeneratorType }

func (g *generator) Next(t *Thread) Value { return g.Lend(t, Loan{}) }

// Lend implements Lending.
func (g *generator) Lend(t *Thread, loan Loan) Value {
	if g.coroutine != nil {
		v := g.coroutine.resume(t, g, loan)
		runtime.KeepAlive(g)
		return v
	}
	return g.step(t, loan, nil, nil)
}

// step returns the next element of a generator expression. It makes none where skip, if set, says so,
// and passes over the ints that take, if set, accepts. Neither may run Python.
func (g *generator) step(t *Thread, loan Loan, skip func(*frame) bool, take func(Int) bool) Value {
	if g.loop == nil {
		return nil
	}
	if g.running {
		t.Abstain("a generator expression that is running, or has raised, cannot be resumed")
	}
	var v Value
	g.running = true
	t.push(g.loop.code)
	outer := t.unorderedDepth
	for l := g.loop; v == nil && l.next(t); t.unorderedDepth = outer {
		if skip == nil || !skip(l.frame) {
			v = g.element(l.frame, loan)
		}
		if n, ok := v.(Int); ok && take != nil && take(n) {
			v = nil
		}
	}
	if t.unorderedDepth = outer; v == nil {
		t.recycle(g.loop.frame)
		g.loop = nil
	}
	t.pop()
	g.running = false
	return v
}

// coroutine runs a generator function on a goroutine of its own, started at the first element.
type coroutine struct {
	code  *code
	frame *frame

	next  func() (Value, bool)
	stop  func()
	yield func(Value) bool

	running, done bool
	result        Value
	// loan is what the consumer asks of the next yield.
	loan Loan
	// thrown is the panic that ended it.
	thrown any
	// What it had added to the thread's state when it last yielded.
	trying   int
	handling *Exception
	pos      syntax.Pos
	// cleanups counts the blocks around it that CPython would run on closing it.
	cleanups int
}

// abandoned unwinds a coroutine that will not be resumed.
type abandoned struct{}

func (t *Thread) newGenerator(c *code, f *frame) *generator {
	f.coroutine = &coroutine{code: c, frame: f, result: None}
	return &generator{coroutine: f.coroutine, bornAt: t.unorderedDepth}
}

func (co *coroutine) start(t *Thread, owner *generator) {
	co.next, co.stop = iter.Pull(func(yield func(Value) bool) {
		co.yield = yield
		co.thrown = catch(func() {
			if co.code.body(co.frame) == flowReturn {
				co.result = co.frame.result
			}
		})
	})
	t.coroutines.add(co, owner)
	t.Reserve(coroutineStack)
}

func (co *coroutine) resume(t *Thread, owner *generator, loan Loan) Value {
	switch {
	case co.done:
		return nil
	case co.running:
		t.Raise(ValueError, "generator already executing")
	case co.next == nil:
		co.start(t, owner)
	}
	if co.code.mutates {
		t.Effect()
	}
	place, callers, base, trying, handling := t.place, len(t.callers), t.base, t.trying, t.handling
	t.push(co.code)
	t.base = depths{len(t.callers), t.nesting}
	t.trying += co.trying
	if co.handling != nil {
		t.handling = co.handling
	}
	co.running, co.loan = true, loan
	v, more := co.next()
	co.loan = Loan{}
	co.running, co.trying, co.handling, co.pos = false, t.trying-trying, choose(t.handling != handling, t.handling, nil), t.pos
	if !more {
		co.done, co.frame = true, nil
		delete(t.coroutines.live, co)
	}
	e, raised := co.thrown.(*Exception)
	if co.thrown != nil && !raised {
		panic(co.thrown)
	}
	t.nesting = t.base.nesting
	t.place, t.callers, t.base, t.trying, t.handling = place, t.callers[:callers], base, trying, handling
	if raised {
		if e.Class.Is(StopIteration) {
			t.Throw(escapedStop(e))
		}
		panic(e)
	}
	return v
}

func escapedStop(stop *Exception) *Exception {
	e := NewException(RuntimeError, "generator raised StopIteration")
	e.cause = stop
	return e
}

func (co *coroutine) suspend(v Value) {
	if !co.yield(v) {
		panic(abandoned{})
	}
}

func (c *compiler) yield(n *syntax.Yield) expression {
	t, value := c.t, c.borrowing(n.Value)
	return func(f *frame) Value {
		v := value(f, f.coroutine.loan)
		t.pos = n.Pos
		f.coroutine.suspend(v)
		return None
	}
}

func (c *compiler) yieldFrom(n *syntax.YieldFrom) expression {
	t, value := c.t, c.expr(n.Value)
	return func(f *frame) Value {
		source := value(f)
		t.pos = n.Pos
		for v := range Iterate(t, source) {
			f.coroutine.suspend(v)
			t.pos = n.Pos
		}
		result := None
		if g, ok := source.(*generator); ok && g.coroutine != nil {
			result, g.coroutine.result = g.coroutine.result, None
		}
		return result
	}
}

// cleanup marks a block whose handler CPython would run if a generator were dropped inside it.
func (c *compiler) cleanup(body statement) statement {
	if !c.code.scope.Generator {
		return body
	}
	return func(f *frame) flow {
		f.coroutine.cleanups++
		defer func() { f.coroutine.cleanups-- }()
		return body(f)
	}
}

// coroutines holds the goroutines of a thread's unfinished generators.
type coroutines struct {
	live map[*coroutine]struct{}
	// dropped lists those whose generators were collected. It is apart, as
	// a cleanup must not keep the thread alive.
	dropped *droppedCoroutines
}

type droppedCoroutines struct {
	sync.Mutex
	list []*coroutine
}

func (all *coroutines) add(co *coroutine, owner *generator) {
	if all.live == nil {
		all.live, all.dropped = map[*coroutine]struct{}{}, new(droppedCoroutines)
	}
	all.live[co] = struct{}{}
	dropped := all.dropped
	runtime.AddCleanup(owner, func(co weak.Pointer[coroutine]) {
		dropped.Lock()
		defer dropped.Unlock()
		if co := co.Value(); co != nil {
			dropped.list = append(dropped.list, co)
		}
	}, weak.Make(co))
}

// sweep ends the goroutines that nothing can resume, and returns what the others hold.
func (all *coroutines) sweep(t *Thread) mem.Bytes {
	if all.dropped == nil {
		return 0
	}
	all.dropped.Lock()
	dropped := all.dropped.list
	all.dropped.list = nil
	all.dropped.Unlock()
	for _, co := range dropped {
		co.mustHaveNoCleanup(t)
		all.abandon(t, co)
	}
	return coroutineStack.Times(int64(len(all.live)))
}

func (all *coroutines) abandon(t *Thread, co *coroutine) {
	if _, live := all.live[co]; live && !co.running {
		trying := t.trying
		co.stop()
		t.trying = trying
		delete(all.live, co)
	}
}

func (co *coroutine) mustHaveNoCleanup(t *Thread) {
	if co.cleanups > 0 {
		t.pos = co.pos
		t.AbstainHint("exhaust the generator, or move the yield out of the try statement", "leaving a generator unfinished inside try is not supported")
	}
}

// mustBeFinal abstains if CPython would have run more code on closing a generator.
func (all *coroutines) mustBeFinal(t *Thread) {
	for co := range all.live {
		co.mustHaveNoCleanup(t)
	}
}

func (all *coroutines) stopAll(t *Thread) {
	for co := range all.live {
		all.abandon(t, co)
	}
}
