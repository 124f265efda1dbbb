package vm

// glimpsedKey is a key of which each part can be glimpsed. It has no parts if that is not so.
type glimpsedKey struct {
	parts   []glimpser
	isTuple bool
}

// glimpsedKey returns that of a key function, with a frame whose first variable takes the element, or nils.
func (t *Thread) glimpsedKey(key Value) (*glimpsedKey, *frame) {
	if fn, ok := key.(*Function); ok && fn.code.key.parts != nil && fn.code.params.takesExactly(1) {
		return &fn.code.key, t.newFrame(fn.code, fn.frees)
	}
	return nil, nil
}

// loses reports whether the key would be computed without an exception, and be found worse than a bar by its first part alone.
func (k *glimpsedKey) loses(f *frame, bar float64, largest bool) bool {
	if g := k.parts[0](f); !g.isNumber() || !isWorse(g.number, bar, largest) {
		return false
	}
	for _, part := range k.parts[1:] {
		if part(f).kind == unseen {
			return false
		}
	}
	return true
}

// lead returns the first part of a bar, if that is a number, and the bar has the key's shape.
func (k *glimpsedKey) lead(bar Value) (float64, bool) {
	if tuple, ok := bar.(Tuple); ok != k.isTuple || k.parts == nil || ok && len(tuple) == 0 {
		return 0, false
	} else if ok {
		bar = tuple[0]
	}
	return exactFloat(bar)
}

// Sieve serves a search for the best elements. It passes over the rows that cannot be among them, and makes no object of those.
type Sieve struct {
	source  Iterator
	largest bool
	// key is the key function's, with its frame, or else the elements' own if they come from a generator expression.
	key       *glimpsedKey
	frame     *frame
	generator *generator
	// glancer, if set, looks ahead of source, for a key that measure computes.
	glancer *glancer
	measure func(Value) Value
}

// NewSieve takes the elements of an iterator, to be ranked by key, which may be nil.
func NewSieve(t *Thread, source Iterator, key Value, largest bool) *Sieve {
	s := &Sieve{source: source, largest: largest}
	if s.key, s.frame = t.glimpsedKey(key); s.key != nil {
		if elements, ok := source.(*listIterator); ok {
			s.source = &borrower{elements, true}
		}
	} else if g, ok := source.(*generator); ok && g.loop != nil && !g.loop.shuffled && (key == nil || key == None) {
		s.key, s.generator = &g.loop.code.key, g
	} else if elements, ok := source.(*listIterator); ok {
		var glances []glance
		if glances, s.measure = t.measureOf(key); glances != nil {
			s.glancer = &glancer{borrower: borrower{listIterator: elements}, glances: glances, id: -1}
		}
	}
	return s
}

// measureOf returns what a key function looks at, and the function, if it only measures. Otherwise it returns no glances.
func (t *Thread) measureOf(key Value) ([]glance, func(Value) Value) {
	switch fn := key.(type) {
	case *Builtin:
		if fn.Module == "builtins" && fn.Name == "len" {
			return []glance{{}}, func(v Value) Value { return t.Int(Len(t, v)) }
		}
	case *Function:
		if fn.code.measures && fn.code.params.takesExactly(1) {
			return t.glancesAt(fn.code.scope.Locals[0]), func(v Value) Value { return Call1(t, fn, v) }
		}
	}
	return nil, nil
}

// passLosers moves over the packed elements that measure worse than a bar.
func (s *Sieve) passLosers(t *Thread, bar Value) {
	for lead, ok := exactFloat(bar); ok; t.Tick() {
		v := s.glancer.peek(t)
		if v == nil {
			return
		}
		s.glancer.next++ // an element whose key raises has been taken
		if measured, ok := exactFloat(s.measure(v)); !ok || !isWorse(measured, lead, s.largest) {
			s.glancer.next--
			return
		}
	}
}

func isWorse(number, bar float64, largest bool) bool {
	return largest && number < bar || !largest && number > bar
}

// Next returns the next element, or nil. It may skip those whose keys are worse than bar, if that is not nil.
func (s *Sieve) Next(t *Thread, bar Value) Value {
	if s.glancer != nil {
		s.passLosers(t, bar)
	}
	if s.key == nil {
		return s.source.Next(t)
	}
	lead, ok := s.key.lead(bar)
	if !ok {
		v := s.source.Next(t)
		return t.keep(&v)
	}
	if s.generator != nil {
		return s.generator.step(t, Loan{}, func(f *frame) bool { return s.key.loses(f, lead, s.largest) }, nil)
	}
	for slot := &s.frame.vars[0]; ; t.Tick() {
		v := Lend(t, s.source, Loan{Subscripted, slot})
		if *slot = v; v == nil || !s.key.loses(s.frame, lead, s.largest) {
			v, *slot = t.keep(slot), nil
			return v
		}
	}
}
