package pandas

import (
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// indexer is what loc, iloc, at and iat return.
type indexer struct {
	owner                  table
	positional, scalarOnly bool
}

func (*indexer) Type() *vm.Type { return indexerType }

// split returns the keys of rows and of columns. The latter is nil if there is none.
func (x *indexer) split(t *vm.Thread, key vm.Value) (rows, columns vm.Value) {
	rows = key
	f, isFrame := x.owner.(*DataFrame)
	if pair, ok := key.(vm.Tuple); ok && isFrame && len(pair) == 2 {
		// On a MultiIndex, pandas first tries the pair as the label of a row.
		if x.positional || !f.Index.multi() || !all(pair, isScalar) || !f.Index.Contains(t, pair) {
			rows, columns = pair[0], called(t, pair[1], f)
		}
	}
	rows = called(t, rows, x.owner)
	if x.scalarOnly && (!all(x.owner.index().parts(rows), isScalar) || isFrame && (columns == nil || !isScalar(columns))) {
		t.AbstainHint("use .loc or .iloc", "at and iat are supported for one value only")
	}
	return rows, columns
}

func (x *indexer) rows(t *vm.Thread, key vm.Value) selection {
	if x.positional {
		return x.owner.index().byPosition(t, key)
	}
	return x.owner.index().byLabel(t, key)
}

// columns returns the positions that a key for several columns selects.
func (x *indexer) columns(t *vm.Thread, f *DataFrame, key vm.Value) []int {
	ix := f.Labels.Index(t)
	picker := indexer{owner: newSeries(ix, nil, nil), positional: x.positional}
	if x.positional && isList(key) && ix.maskOf(t, key) == nil {
		return resolvePositions(t, key, len(f.Columns))
	}
	positions := collect(t, picker.rows(t, key).Rows, ints(ix.Rows.Position()))[0]
	return mapped(positions, func(s column.Scalar) int { return int(s.Int) })
}

func (x *indexer) column(t *vm.Thread, f *DataFrame, key vm.Value) int {
	if !x.positional {
		return f.Labels.position(t, key)
	}
	i, n := int(positionIn(t, key)), len(f.Columns)
	if i < -n || i >= n {
		t.RaiseInexact(vm.IndexError, outOfBounds)
	}
	return (i + n) % n
}

func (x *indexer) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	rowKey, columnKey := x.split(t, key)
	f, ok := x.owner.(*DataFrame)
	if !ok {
		return x.owner.(*Series).selected(t, x.rows(t, rowKey))
	}
	switch {
	case columnKey == nil || isFullSlice(columnKey):
		return f.selected(t, x.rows(t, rowKey))
	case isScalar(columnKey) || isTuple(columnKey):
		s, rows := f.series(x.column(t, f, columnKey)), x.rows(t, rowKey)
		if x.positional && rows.absent != nil {
			rows.absent = func() vm.Value { return t.RaiseInexact(vm.IndexError, outOfBounds) }
		}
		return s.selected(t, rows)
	}
	rows := x.rows(t, rowKey)
	if rows.absent != nil && !isList(columnKey) {
		// Before a slice of columns the row is taken, so it has the dtype of them all.
		row := loaded(t, f.selected(t, rows)).(*Series)
		return (&indexer{owner: row, positional: x.positional}).GetItem(t, columnKey)
	}
	if !x.positional && isList(columnKey) && f.Labels.Index(t).maskOf(t, columnKey) == nil {
		return f.pickLabels(t, columnKey).selected(t, rows)
	}
	return f.pick(t, x.columns(t, f, columnKey)).selected(t, rows)
}

func (m *members) selection() {
	for _, kind := range []struct {
		name                   string
		positional, scalarOnly bool
	}{{"loc", false, false}, {"iloc", true, false}, {"at", false, true}, {"iat", true, true}} {
		m.onBoth(kind.name, property, indexerType, func(_ call, x table) vm.Value { return &indexer{x, kind.positional, kind.scalarOnly} })
	}
	m.transform("head", "n=", func(c call, x table) vm.Value { return onRows(x, x.index().head(c.t, c.integer("n", 5))) })
	m.transform("tail", "n=", func(c call, x table) vm.Value {
		if n := c.integer("n", 5); n != 0 {
			return onRows(x, x.index().slice(c.t, &vm.Slice{Start: vm.Int(-n), Stop: vm.None, Step: vm.None}))
		}
		return onRows(x, x.index().head(c.t, 0))
	})
	m.onBoth("get", "key, default=", nil, func(c call, x table) vm.Value {
		if !vm.Contains(c.t, x, c.raw("key")) {
			return c.or("default", vm.None)
		}
		return vm.GetItem(c.t, x, c.raw("key"))
	})
}
