package csv

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/lib/polars"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	readPolars = "polars.read_csv"
	scanPolars = "polars.scan_csv"
	// polarsParams are those of both calls. Each keyword has a case in options.setPolars.
	polarsParams = "source, *, has_header=, new_columns=, separator=, comment_prefix=, quote_char=, skip_rows=, schema_overrides=, " +
		"null_values=, ignore_errors=, try_parse_dates=, infer_schema=, infer_schema_length=, n_rows=, encoding=, " +
		"low_memory=, rechunk=, truncate_ragged_lines="
)

// polarsOptions are the arguments that have no counterpart in pandas.
type polarsOptions struct {
	// Sample is how many rows the types are inferred from.
	Sample   int64 `json:"sample"`
	NoTypes  bool  `json:"no_types,omitempty"`
	Dates    bool  `json:"dates,omitempty"`
	Lenient  bool  `json:"lenient,omitempty"`
	Truncate bool  `json:"truncate,omitempty"`
	// Rows is n_rows=. The whole file is still read, because polars may raise for a row past it.
	Rows      int64             `json:"rows"`
	Nulls     []string          `json:"nulls,omitempty"`
	NullsIn   map[string]string `json:"nulls_in,omitempty"`
	Overrides map[string]string `json:"overrides,omitempty"`
	dtypes    map[string]polars.Dtype
}

func isPolars(call string) bool { return call == readPolars || call == scanPolars }

func (o *options) setPolars(name string, v vm.Value) (ok bool) {
	p, none := o.Polars, v == vm.None
	switch name {
	case "separator":
		return o.set("sep", v) && o.Sep != whitespace
	case "quote_char":
		return o.set("quotechar", v)
	case "comment_prefix":
		return o.set("comment", v)
	case "skip_rows":
		return setCount(&o.SkipFirst, v)
	case "has_header":
		if v == vm.False {
			o.Header = noHeader
		}
		return v.Type() == vm.BoolType
	case "columns":
		list, isList := v.(*vm.List)
		return none || isList && o.set("usecols", v) && len(o.UseCols) == len(list.Elements())
	case "new_columns":
		return o.set("names", v) && !slices.ContainsFunc(o.Names, func(l label) bool { return l.IsNumber })
	case "encoding":
		return v == vm.Str("utf8")
	case "low_memory", "rechunk":
		return v.Type() == vm.BoolType
	case "n_rows":
		return none || setCount(&p.Rows, v)
	case "infer_schema_length":
		p.Sample = csv.Unlimited
		return none || setCount(&p.Sample, v)
	case "infer_schema":
		return setFlag(&p.NoTypes, v, false)
	case "try_parse_dates":
		return setFlag(&p.Dates, v, true)
	case "ignore_errors":
		return setFlag(&p.Lenient, v, true)
	case "truncate_ragged_lines":
		return setFlag(&p.Truncate, v, true)
	case "null_values":
		return none || p.setNulls(v)
	}
	return none || name == "schema_overrides" && p.setOverrides(v)
}

// nullWord leaves out words that polars would compare with a field's doubled quotes.
func nullWord(v vm.Value) (string, bool) {
	word, ok := v.(vm.Str)
	return string(word), ok && !strings.ContainsAny(string(word), `"'`)
}

func (p *polarsOptions) setNulls(v vm.Value) (ok bool) {
	words := []vm.Value{v}
	switch v := v.(type) {
	case *vm.Dict:
		p.NullsIn, ok = byName(v, nullWord)
		return ok
	case *vm.List:
		words = v.Elements()
	}
	for _, v := range words {
		word, ok := nullWord(v)
		if !ok {
			return false
		}
		p.Nulls = append(p.Nulls, word)
	}
	return true
}

func (p *polarsOptions) setOverrides(v vm.Value) bool {
	dict, ok := v.(*vm.Dict)
	if ok {
		p.dtypes, ok = byName(dict, polars.AsDtype)
	}
	p.Overrides = map[string]string{}
	for name, d := range p.dtypes {
		p.Overrides[name], ok = d.String(), ok && strictKind(d) != 0
	}
	return ok
}

func byName[T any](dict *vm.Dict, parse func(vm.Value) (T, bool)) (map[string]T, bool) {
	settings := map[string]T{}
	for key, value := range dict.All() {
		name, named := key.(vm.Str)
		setting, ok := parse(value)
		if !named || !ok {
			return nil, false
		}
		settings[string(name)] = setting
	}
	return settings, true
}

// strictDtypes has the type that each kind is inferred as.
func strictDtypes() []polars.Dtype {
	return []polars.Dtype{
		csv.StrictInteger: polars.Int64, csv.StrictReal: polars.Float64, csv.StrictBool: polars.Boolean,
		csv.StrictDate: polars.Date, csv.StrictDatetime: polars.Datetime, csv.StrictText: polars.String,
	}
}

// strictKind is how a type is parsed, or 0.
func strictKind(d polars.Dtype) csv.StrictKind {
	if _, high := d.Range(); high != 0 {
		return csv.StrictInteger
	} else if d == polars.Categorical {
		return csv.StrictText
	}
	return csv.StrictKind(max(slices.Index(strictDtypes(), d), 0))
}
