package engine

import "github.com/skilleffect/skilleffect/internal/column"

// Table is rows with some of their columns.
type Table struct {
	Rows    *Rows
	Columns []*Expr
}

type concatenation struct{ parts []Table }

// Concat is one or more tables, one below another. Their columns agree in number and type.
func Concat(parts ...Table) Table {
	rows := make([]*Rows, len(parts))
	for i, part := range parts {
		if rows[i] = part.Rows; len(part.Columns) != len(parts[0].Columns) {
			panic("engine: concatenation of unlike tables")
		}
	}
	out := Table{Rows: Stack(rows...)}
	for i := range parts[0].Columns {
		pieces := make([]*Expr, len(parts))
		for j, part := range parts {
			pieces[j] = part.Columns[i]
		}
		out.Columns = append(out.Columns, out.Rows.Stacked(pieces...))
	}
	return out
}

// Stack is Concat without columns. Stacked adds them as they are needed.
func Stack(parts ...*Rows) *Rows {
	c := &concatenation{}
	for _, part := range parts {
		c.parts = append(c.parts, Table{Rows: part})
	}
	return parts[0].session.newRows(Rows{producer: c, count: unknownCount})
}

// Stacked is a column of r, which Stack returned, from one column of each part. They have one type.
func (r *Rows) Stacked(pieces ...*Expr) *Expr {
	parts, typ := r.producer.(*concatenation).parts, pieces[0].Type()
	for i, part := range parts {
		part.Rows.mustHave(pieces[i])
		mustBe(typ, pieces[i])
	}
	return r.session.exprs.get(identify("stacked").number(r.id).exprs(pieces), func() *Expr {
		for i := range parts {
			parts[i].Columns = append(parts[i].Columns, pieces[i])
		}
		return &Expr{session: r.session, id: r.session.nextID(), kind: producedExpr, home: r, typ: typ, index: len(parts[0].Columns) - 1}
	})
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
