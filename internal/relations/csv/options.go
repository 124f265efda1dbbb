package csv

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/lib/polars"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// params is the signature of read_csv and read_table. Each keyword has a case in options.set.
const params = "filepath_or_buffer, *, sep=, delimiter=, header=, names=, index_col=, usecols=, dtype=, engine=, " +
	"skipinitialspace=, skiprows=, skipfooter=, nrows=, chunksize=, na_values=, keep_default_na=, na_filter=, compression=, " +
	"thousands=, decimal=, quotechar=, comment=, encoding=, on_bad_lines=, low_memory=, parse_dates=, date_format=, dayfirst="

// options are the arguments of a read, in canonical form.
type options struct {
	// Open lists the arguments that are not constants. The VM checks them when it has their values.
	Open []string `json:"open,omitempty"`
	// Copied says that the read is of an open file, and Python that pandas would use its Python parser.
	Copied     bool  `json:"copied,omitempty"`
	Python     bool  `json:"python,omitempty"`
	SkipFooter int64 `json:"skip_footer,omitempty"`
	ChunkSize  int64 `json:"chunk_size,omitempty"`

	Sep              string       `json:"sep"`
	Quote            string       `json:"quote"`
	Comment          string       `json:"comment,omitempty"`
	SkipInitialSpace bool         `json:"skip_initial_space,omitempty"`
	SkipFirst        int64        `json:"skip_first,omitempty"`
	Skip             []int64      `json:"skip,omitempty"`
	Encoding         csv.Encoding `json:"encoding,omitempty"`
	Compression      string       `json:"compression"`

	// Header is the record that names the columns, or noHeader.
	Header   int64   `json:"header"`
	Names    []label `json:"names,omitempty"`
	UseCols  []label `json:"use_cols,omitempty"`
	IndexCol []label `json:"index_col,omitempty"`
	// NoIndex is index_col=False.
	NoIndex  bool  `json:"no_index,omitempty"`
	Rows     int64 `json:"rows"`
	SkipLong bool  `json:"skip_long,omitempty"`
	Whole    bool  `json:"whole,omitempty"`

	Decimal   string `json:"decimal"`
	Thousands string `json:"thousands,omitempty"`
	// Dtype and Missing are for all columns, and the lists for one each.
	Dtype     string             `json:"dtype,omitempty"`
	Dtypes    []keyed[string]    `json:"dtypes,omitempty"`
	Missing   sentinels          `json:"missing,omitzero"`
	MissingIn []keyed[sentinels] `json:"missing_in,omitempty"`
	NoDefault bool               `json:"no_default_missing,omitempty"`
	NoFilter  bool               `json:"no_filter,omitempty"`

	// Dates lists the columns to parse as dates, and DateIndex is parse_dates=True.
	Dates      []label        `json:"dates,omitempty"`
	DateIndex  bool           `json:"date_index,omitempty"`
	DateFormat string         `json:"date_format,omitempty"`
	DayFirst   bool           `json:"day_first,omitempty"`
	Polars     *polarsOptions `json:"polars,omitempty"`
}

const (
	noHeader    = -1
	inferHeader = -2
	whitespace  = `\s+`
	// maxSkipped bounds a list of rows to skip, which is part of the plan.
	maxSkipped = 100_000
)

// label names a column, or numbers it.
type label struct {
	Text     string `json:"text,omitempty"`
	Number   int64  `json:"number,omitempty"`
	IsNumber bool   `json:"is_number,omitempty"`
}

func numbered(n int) label { return label{Number: int64(n), IsNumber: true} }

func (l label) value() vm.Value {
	if l.IsNumber {
		return vm.Int(l.Number)
	}
	return vm.Str(l.Text)
}

func (l label) String() string {
	if l.IsNumber {
		return strconv.FormatInt(l.Number, 10)
	}
	return strconv.Quote(l.Text)
}

type keyed[T any] struct {
	Key   label `json:"key"`
	Value T     `json:"value"`
}

// parseOptions reads the keywords of a call. A nil value is one that is not known yet.
func parseOptions(call, path string, args map[string]vm.Value) (*options, error) {
	o := &options{Sep: ",", Quote: `"`, Decimal: ".", Compression: "infer", Header: inferHeader, Rows: csv.Unlimited}
	if call == readTable {
		o.Sep = "\t"
	}
	set := o.set
	if isPolars(call) {
		set, o.Header, o.Polars = o.setPolars, 0, &polarsOptions{Sample: 100, Rows: csv.Unlimited}
		if err := polars.CheckPath(path); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if slices.Contains(strings.Fields(removedKeywords), name) {
			continue
		}
		if value := args[name]; value == nil {
			o.Open = append(o.Open, name)
		} else if !set(name, value) {
			return nil, relations.Unsupported("docs/relations/csv.md lists the values that are", "%s() is not supported with this value of %s=", call, name)
		}
	}
	if _, both := args["sep"]; both && args["delimiter"] != nil && args["delimiter"] != vm.None {
		return nil, relations.Unsupported("pass only sep=", "%s() has both sep= and delimiter=", call)
	}
	if o.Header == inferHeader {
		if o.Header = 0; o.Names != nil {
			o.Header = noHeader
		}
	}
	if err := o.inferCompression(path); err != nil || o.Open != nil {
		return o, err
	}
	if o.Python = o.Python || o.SkipFooter > 0; o.Python {
		o.Whole = true
		if err := checkPythonEngine(o, args); err != nil {
			return nil, err
		}
	}
	return o, o.checkCharacters(call)
}

func (o *options) inferCompression(path string) error {
	if strings.Contains(path, "://") || strings.HasPrefix(path, "~") {
		return relations.Unsupported("pass a path in the working directory", "%q is not a plain path", path)
	}
	if o.Compression != "infer" {
		return nil
	}
	path = strings.ToLower(path)
	for _, suffix := range []string{".tar", ".tar.gz", ".bz2", ".zip", ".xz", ".zst"} {
		if strings.HasSuffix(path, suffix) {
			return relations.Unsupported("unpack it, or compress it with gzip", "a %s file is not supported", suffix)
		}
	}
	if o.Compression = ""; strings.HasSuffix(path, ".gz") {
		o.Compression = "gzip"
	}
	return nil
}

// checkCharacters refuses one character in two roles, where the order of the parser's tests would decide.
func (o *options) checkCharacters(call string) error {
	distinct := func(roles ...string) bool {
		all := []byte(strings.Join(roles, ""))
		slices.Sort(all)
		return len(slices.Compact(all)) == len(strings.Join(roles, ""))
	}
	sep := o.Sep
	if sep == whitespace || o.SkipInitialSpace && sep == " " {
		sep = ""
	}
	if !distinct(sep, o.Quote, o.Comment) || !distinct(o.Decimal, o.Thousands) || o.SkipInitialSpace && o.Sep == " " {
		return relations.Unsupported("give each its own character", "%s() has the same character in two roles", call)
	}
	return nil
}

// set takes one argument, and reports whether its value is supported.
func (o *options) set(name string, v vm.Value) (ok bool) {
	none := v == vm.None
	switch name {
	case "sep", "delimiter":
		if text, _ := vm.AsStr(v); text == whitespace || text == " " || text == "\t" {
			o.Sep = text
			return true
		}
		return none && name == "delimiter" || setCharacter(&o.Sep, v, "")
	case "quotechar":
		return setCharacter(&o.Quote, v, "")
	case "comment":
		return none || setCharacter(&o.Comment, v, "")
	case "decimal":
		return setCharacter(&o.Decimal, v, "+-")
	case "thousands":
		return none || setCharacter(&o.Thousands, v, "+-")
	case "skipinitialspace":
		return setFlag(&o.SkipInitialSpace, v, true)
	case "low_memory":
		return setFlag(&o.Whole, v, false)
	case "keep_default_na":
		return setFlag(&o.NoDefault, v, false)
	case "na_filter":
		return setFlag(&o.NoFilter, v, false)
	case "dayfirst":
		return setFlag(&o.DayFirst, v, true)
	case "engine":
		o.Python = v == vm.Str("python")
		return none || o.Python || v == vm.Str("c")
	case "chunksize":
		return none || setCount(&o.ChunkSize, v) && o.ChunkSize > 0
	case "skipfooter":
		return setCount(&o.SkipFooter, v)
	case "on_bad_lines":
		o.SkipLong = v == vm.Str("skip") || v == vm.Str("warn")
		return o.SkipLong || v == vm.Str("error")
	case "compression":
		o.Compression, _ = vm.AsStr(v)
		return none || o.Compression == "infer" || o.Compression == "gzip"
	case "encoding":
		return none || o.setEncoding(v)
	case "header":
		if none {
			o.Header = noHeader
		}
		return none || v == vm.Str("infer") || setCount(&o.Header, v)
	case "nrows":
		return none || setCount(&o.Rows, v)
	case "skiprows":
		return none || setCount(&o.SkipFirst, v) || o.setSkipped(v)
	default:
		return none || o.setColumns(name, v)
	}
}

// setColumns is set for the arguments that are about columns.
func (o *options) setColumns(name string, v vm.Value) (ok bool) {
	switch name {
	case "names":
		o.Names, ok = labels(v)
		_, unordered := v.(*vm.Set)
		return ok && !unordered && len(distinct(o.Names)) == len(o.Names)
	case "usecols":
		o.UseCols, ok = labels(v)
		o.UseCols = distinct(o.UseCols)
		return ok && o.UseCols[0].IsNumber == o.UseCols[len(o.UseCols)-1].IsNumber
	case "index_col":
		if one, ok := toLabel(v); ok {
			o.IndexCol = []label{one}
			return true
		}
		if o.NoIndex = v == vm.Bool(false); o.NoIndex {
			return true
		}
		o.IndexCol, ok = labels(v)
		_, unordered := v.(*vm.Set)
		return ok && !unordered
	case "dtype":
		return setEach(&o.Dtype, &o.Dtypes, v, dtypeName)
	case "parse_dates":
		if v.Type() == vm.ListType {
			o.Dates, ok = labels(v)
			return ok
		}
		return setFlag(&o.DateIndex, v, true)
	case "date_format":
		o.DateFormat, _ = vm.AsStr(v)
		return o.DateFormat != ""
	case "na_values":
		return setEach(&o.Missing, &o.MissingIn, v, toSentinels)
	}
	return false
}

// setCharacter takes a punctuation mark that is not among those excluded.
func setCharacter(to *string, v vm.Value, excluded string) bool {
	text, _ := vm.AsStr(v)
	if len(text) != 1 || strings.Contains(excluded, text) {
		return false
	}
	c := text[0]
	*to = text
	return c > 0 && c < 0x7f && !strings.Contains(" \t\n\v\f\r", text) && c-'0' > 9 && c|0x20-'a' > 25
}

func setFlag(to *bool, v vm.Value, when bool) bool {
	b, ok := v.(vm.Bool)
	*to = ok && bool(b) == when
	return ok
}

func setCount(to *int64, v vm.Value) bool {
	n, ok := v.(vm.Int)
	if ok = ok && n >= 0 && n < csv.Unlimited; ok {
		*to = int64(n)
	}
	return ok
}

// setEach takes one setting for all columns, or a dict with one for each.
func setEach[T any](all *T, each *[]keyed[T], v vm.Value, parse func(vm.Value) (T, bool)) (ok bool) {
	dict, isDict := v.(*vm.Dict)
	if !isDict {
		*all, ok = parse(v)
		return ok
	}
	for key, value := range dict.All() {
		name, named := toLabel(key)
		setting, parsed := parse(value)
		if !named || !parsed {
			return false
		}
		*each = append(*each, keyed[T]{name, setting})
	}
	return true
}

func (o *options) setEncoding(v vm.Value) bool {
	name, _ := vm.AsStr(v)
	if name == "utf-8" {
		// Only this spelling makes pandas open the file as bytes.
		o.Encoding = csv.Bytes
		return true
	}
	var ok bool
	o.Encoding, ok = map[string]csv.Encoding{
		"utf-8": csv.UTF8, "utf8": csv.UTF8, "utf-8-sig": csv.UTF8Signed,
		"latin-1": csv.Latin1, "latin1": csv.Latin1, "latin": csv.Latin1, "iso-8859-1": csv.Latin1, "iso8859-1": csv.Latin1,
		"cp1252": csv.Windows1252, "windows-1252": csv.Windows1252, "utf-16": csv.UTF16, "utf16": csv.UTF16,
	}[strings.ReplaceAll(strings.ToLower(name), "_", "-")]
	return ok
}

func (o *options) setSkipped(v vm.Value) bool {
	lines, ok := items(v)
	o.Skip = make([]int64, len(lines))
	for i, line := range lines {
		ok = ok && setCount(&o.Skip[i], line)
	}
	slices.Sort(o.Skip)
	return ok
}

// items returns the elements of a list, tuple, set or range.
func items(v vm.Value) ([]vm.Value, bool) {
	switch v := v.(type) {
	case *vm.List:
		return v.Elements(), true
	case vm.Tuple:
		return v, true
	case *vm.Set:
		return slices.Collect(v.All()), true
	case vm.Range:
		if math.Abs(float64(v.Stop)-float64(v.Start)) > maxSkipped*math.Abs(float64(v.Step)) {
			return nil, false
		}
		numbers := make([]vm.Value, v.Len())
		for i := range numbers {
			numbers[i] = vm.Int(v.Start + int64(i)*v.Step)
		}
		return numbers, true
	}
	return nil, false
}

func toLabel(v vm.Value) (label, bool) {
	if n, ok := v.(vm.Int); ok {
		return label{Number: int64(n), IsNumber: true}, n >= 0
	}
	text, ok := vm.AsStr(v)
	return label{Text: text}, ok
}

// labels reads a list that is not empty.
func labels(v vm.Value) ([]label, bool) {
	values, ok := items(v)
	list := make([]label, len(values))
	for i := 0; ok && i < len(values); i++ {
		list[i], ok = toLabel(values[i])
	}
	return list, ok && len(list) > 0
}

// distinct sorts labels, names first, and drops repeats.
func distinct(list []label) []label {
	list = slices.Clone(list)
	slices.SortFunc(list, func(a, b label) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(list)
}

// removedKeywords are those that pandas no longer has. The call raises before it reads anything.
const removedKeywords = "error_bad_lines warn_bad_lines squeeze delim_whitespace infer_datetime_format"
