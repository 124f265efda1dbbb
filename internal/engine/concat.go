package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// Table is rows with some of their columns.
type Table struct {
	Rows    *Rows
	Columns []*Expr
}

type concatenation struct{ parts []Table }

// Concat is one or more tables, one below another. Their columns agree in number and type.
func Concat(parts ...Table) Table {
	s := parts[0].Rows.session
	parts = slices.Clone(parts)
	for i, part := range parts {
		part.Rows.mustHave(part.Columns...)
		if !slices.Equal(typesOf(part.Columns), typesOf(parts[0].Columns)) {
			panic("engine: concatenation of unlike columns")
		}
		parts[i].Columns = slices.Clone(part.Columns)
	}
	out := Table{Rows: s.newRows(Rows{producer: &concatenation{parts}, count: unknownCount})}
	for i, e := range parts[0].Columns {
		out.Columns = append(out.Columns, &Expr{session: s, id: s.nextID(), kind: producedExpr, home: out.Rows, typ: e.Type(), index: i})
	}
	return out
}

func (c *concatenation) produce(r *Rows, columns []*Expr) error {
	table := r.session.newTableBuilder(typesOf(columns))
	defer table.discard()
	var count int64
	for _, part := range c.parts {
		inputs := make([]*Expr, len(columns))
		for i, e := range columns {
			inputs[i] = part.Columns[e.index]
		}
		err := part.Rows.Scan(inputs, func(batch *column.Batch) error {
			count += int64(batch.Len)
			return table.append(batch)
		})
		if err != nil {
			return err
		}
	}
	r.count = count
	return table.keep(r, columns)
}
