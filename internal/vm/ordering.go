package vm

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

const (
	// topItems is how many of the first elements a sort finds on its way, keeping at most topBytes of keys.
	topItems = 1024
	topBytes = 128 << 10
	// What a witness shows of them.
	witnessedSorts, witnessedKeys, witnessedBytes = 16, 64, 32
)

// ordering is a sorted view. Each key is computed when the program sorts, once and in
// order. Most programs then take the first few elements, which were noted on the way;
// the others are put in order, by the engine, only if they are asked for.
type ordering struct {
	t       *Thread
	source  *List
	site    syntax.Pos
	reverse bool
	rows    *engine.Rows
	keys    *engine.Expr
	top     []ranked
	// loaded holds the first elements of top.
	loaded []Value
	// mixed says that some keys may not be comparable.
	mixed bool
}

type ranked struct {
	key   []byte
	index int
}

// leaders keeps the first keys of a stable sort.
type leaders struct {
	kept        []ranked
	limit, size int
	reverse     bool
	// bar is the key that a newcomer must beat, once there are enough.
	bar []byte
}

func (l *leaders) compare(a, b []byte) int {
	if l.reverse {
		return bytes.Compare(b, a)
	}
	return bytes.Compare(a, b)
}

func (l *leaders) offer(key []byte, index int) {
	if l.bar != nil && l.compare(key, l.bar) >= 0 {
		return
	}
	l.kept, l.size = append(l.kept, ranked{bytes.Clone(key), index}), l.size+len(key)
	if len(l.kept) >= 2*l.limit || l.size > 2*topBytes {
		l.trim()
	}
}

func (l *leaders) trim() {
	slices.SortFunc(l.kept, func(a, b ranked) int { return cmp.Or(l.compare(a.key, b.key), a.index-b.index) })
	l.size = 0
	for i, r := range l.kept {
		if l.size += len(r.key); i+1 == l.limit || l.size > topBytes {
			clear(l.kept[i+1:])
			l.kept, l.limit, l.bar = l.kept[:i+1], i+1, r.key
			return
		}
	}
}

// SortedView is sorted(l, key=key, reverse=reverse), or nil if l is better sorted in memory. Key may be nil.
func (l *List) SortedView(t *Thread, key Value, reverse bool) *List {
	if l.settle(t); l.far == nil {
		return nil
	}
	o := &ordering{t: t, source: l.copy(t), site: t.pos, reverse: reverse}
	if o.source.far == nil {
		return nil
	}
	var keys *engine.Builder
	if !t.isTopOnly(o.site) || t.Learned(wholeOrder(o.site)) != nil {
		keys = t.Engine().NewBuilder(column.String)
		defer keys.Discard()
	}
	var e keyEncoder
	var kinds []byte
	encode, first, blamed, n := e.encoding(t, key), leaders{limit: topItems, reverse: reverse}, l.far.spool, 0
	var variable *syntax.Symbol
	if fn, ok := key.(*Function); ok && fn.code.params.takesExactly(1) {
		variable = fn.code.scope.Locals[0]
	}
	elements := t.iterFor(o.source, variable)
	glimpsed, f := t.glimpsedKey(key)
	for v := elements.Next(t); v != nil; v, n = elements.Next(t), n+1 {
		if t.Tick(); glimpsed != nil && keys == nil && first.bar != nil {
			if f.vars[0] = v; glimpsed.trails(f, kinds, first.bar, reverse) {
				continue
			}
		}
		if e.data, e.kinds = e.data[:0], e.kinds[:0]; !encode(v) {
			blamed.giveUp()
		}
		if n == 0 {
			kinds, o.mixed = bytes.Clone(e.kinds), e.kinds[0] == keyNone
		}
		o.mixed = o.mixed || !bytes.Equal(kinds, e.kinds)
		if first.offer(e.data, n); keys != nil {
			keys.Append(column.OfText(unsafe.String(&e.data[0], len(e.data))))
		}
	}
	t.pos = o.site
	first.trim()
	if o.top = first.kept; keys != nil {
		var err error
		o.rows = t.Engine().Range(int64(n))
		o.keys, err = o.rows.Attach(keys)
		t.Check(err)
	}
	if o.mixed {
		o.mustBeComparable(t)
	}
	o.witness(t, first.limit)
	return &List{far: &extent{order: o, to: n}}
}

// wholeOrder is the key under which a run learns that a sort is read past its first elements.
type wholeOrder syntax.Pos

// mustHaveKeys restarts the program if the sort was wrongly taken for a top-k.
func (o *ordering) mustHaveKeys() {
	if o.keys == nil {
		o.t.Learn(wholeOrder(o.site), true)
		o.t.Restart()
	}
}

func (o *ordering) sorted() *engine.Rows {
	return o.rows.Sort(engine.SortKey{Expr: o.keys, Descending: o.reverse})
}

// mustBeComparable raises if CPython would. A sort that ends has linked all neighbours by
// comparisons that succeeded, so it raises just when two of those cannot be compared.
func (o *ordering) mustBeComparable(t *Thread) {
	o.mustHaveKeys()
	var previous []byte
	fine := true
	t.Check(o.sorted().Scan([]*engine.Expr{o.keys}, func(b *column.Batch) error {
		for i := range b.Len {
			key := b.Columns[0].Text(i)
			fine = fine && (previous == nil || comparableKeys(previous, key))
			previous = append(previous[:0], key...)
		}
		return nil
	}))
	if !fine {
		t.RaiseInexact(TypeError, "'<' not supported between the keys of this sort")
	}
}

func (o *ordering) witness(t *Thread, k int) {
	if len(t.views.sorts) == witnessedSorts {
		return
	}
	w := job.TopKWitness{K: int64(k), Rows: int64(o.source.Len()), Length: int64(len(o.top))}
	for _, r := range o.top[:min(len(o.top), witnessedKeys)] {
		key := make([]byte, witnessedBytes)
		copy(key, r.key)
		for i := range key {
			key[i] = choose(o.reverse, ^key[i], key[i])
		}
		w.Keys = append(w.Keys, key)
	}
	t.views.sorts = append(t.views.sorts, w)
}

// load fetches the first n elements, page by page, and reports false if they are not known.
func (o *ordering) load(t *Thread, n int) bool {
	if n > len(o.top) {
		return false
	}
	var ranks []int
	for rank := len(o.loaded); rank < n; rank++ {
		ranks, o.loaded = append(ranks, rank), append(o.loaded, nil)
	}
	slices.SortFunc(ranks, func(a, b int) int { return o.top[a].index - o.top[b].index })
	for _, rank := range ranks {
		o.loaded[rank] = o.source.At(t, o.top[rank].index)
		t.Tick()
	}
	return true
}

// at is element i, or nil if that needs the whole order.
func (o *ordering) at(t *Thread, i int) Value {
	if i >= len(o.loaded) && (i >= 4*fewItems || !o.load(t, i+1)) {
		return nil
	}
	return o.loaded[i]
}

// settle carries out a sort that is pending.
func (l *List) settle(t *Thread) {
	if l.far == nil || l.far.order == nil {
		return
	}
	o, s := l.far.order, t.newSpool()
	o.mustHaveKeys()
	if s.site = o.site; o.source.far != nil {
		s.site = o.source.far.spool.site
	}
	packed := t.Engine().NewBuilder(column.String)
	defer packed.Discard()
	unplaced := &visit{spool: s, page: -1}
	for v := range Iterate(t, o.source) {
		p := s.startPage(-1, nil)
		p.visit = unplaced
		p.Value(v)
		// The weight goes last, in units that let it fit a byte.
		p.data = append(p.data, byte(min(p.weight/max(len(p.data), 1)+1, 255)))
		packed.Append(column.OfText(unsafe.String(&p.data[0], len(p.data))))
	}
	elements, err := o.rows.Attach(packed)
	t.Check(err)
	p := s.startPage(0, nil)
	flush := func() error {
		s.pages = append(s.pages, page{start: s.count, shared: true})
		s.count += p.count()
		err := s.store(p)
		p = s.startPage(len(s.pages), nil)
		return err
	}
	t.Check(o.sorted().Scan([]*engine.Expr{elements}, func(b *column.Batch) (err error) {
		for i := 0; i < b.Len && err == nil; i++ {
			data := b.Columns[0].Text(i)
			last := len(data) - 1
			p.weight += last * int(data[last])
			if p.copied(data[:last]); p.full() {
				err = flush()
			}
		}
		return err
	}))
	if p.count() > 0 {
		t.Check(flush())
	}
	p.release()
	l.far = &extent{spool: s, to: s.count}
}

func (t *Thread) isTopOnly(site syntax.Pos) bool {
	if t.views.topOnly == nil && t.module != nil {
		t.views.topOnly = TopOnly(t.module)
	}
	return t.views.topOnly[site]
}

// TopOnly guesses which sorts of a program are a top-k, so that their keys need not be kept:
// those whose list is then only measured, indexed from the front or cut at the front.
func TopOnly(module *syntax.Module) map[syntax.Pos]bool {
	sites, lists, whole := map[syntax.Pos]bool{}, map[syntax.Pos]*syntax.Symbol{}, map[*syntax.Symbol]syntax.Pos{}
	harmless := map[syntax.Expr]bool{}
	for _, statement := range module.Body {
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.Subscript:
				part, sliced := n.Slice.(*syntax.Slice)
				_, literal := n.Slice.(*syntax.Constant)
				harmless[n.Value] = literal || sliced && part.Lower == nil && part.Upper != nil && part.Step == nil
			case *syntax.Assign:
				if name, ok := n.Targets[0].(*syntax.Name); ok {
					lists[n.Value.Position()], harmless[name] = name.Sym, true
				}
			case *syntax.Call:
				if method, ok := n.Func.(*syntax.Attribute); ok && method.Attr == "sort" && isName(method.Value) {
					lists[method.AttrPos] = method.Value.(*syntax.Name).Sym
				} else if isBuiltin(n.Func, "len") && len(n.Args) == 1 {
					harmless[n.Args[0]] = true
				} else if harmless[n] {
					sites[n.Pos] = true
				}
			case *syntax.Name:
				if !harmless[n] {
					whole[n.Sym] = n.Pos
				}
			}
			return true
		})
	}
	for site, list := range lists {
		sites[site] = sites[site] || whole[list].Line <= site.Line
	}
	return sites
}
