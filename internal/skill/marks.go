package skill

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Mode is a way to use an input.
type Mode string

// The modes, in the order of a report.
const (
	Metadata  Mode = "metadata-only"
	Part      Mode = "partial-read"
	Scan      Mode = "full-scan"
	Aggregate Mode = "aggregate"
	TopK      Mode = "top-k"
	Write     Mode = "write"
)

// modeMarks are what shows a mode whatever the relation. Lists are split at "|".
var modeMarks = []struct {
	mode        Mode
	code, prose string
}{
	{Metadata, "", "metadata only|only metadata|only the metadata|header only|only the header|without loading|without reading"},
	{Part, "", "random access|first rows|first few|subset|slice|slicing"},
	{Scan, "", "full scan|every row|each row|all rows|every record|each record|all records|line by line|row by row|whole file|entire file|iterate over"},
	{
		Aggregate, ".groupby(|.group_by(|.agg(|.value_counts(|.pivot_table(|.describe(|.mean(|.median(|.std(|sum(|Counter(",
		"aggregate|aggregation|group by|summarize|summarise|summary statistics|average",
	},
	{TopK, "nlargest(|nsmallest(|.top_k(|.bottom_k(|.most_common(", "top-k|top k|top-n|top n|top 5|top 10|largest|smallest|longest|most common|most frequent"},
	{Write, ".save(|.write(|.writerow(|.writerows(", "write|writing|export|save"},
}

const (
	// A sort that is then cut short is a top-k too.
	sorts = "sorted(|.sort_values(|.sort("
	cuts  = ".head(|.tail(|.limit(|[:"
	// A format's name is evidence only beside one of these, since many skills merely emit CSV or mention Excel.
	readingWords = "read|reading|load|loading|open|opening|parse|parsing|process|processes|processing|analyze|analyse|analyzing|analysing|analysis|" +
		"inspect|extract|scan|stream|query|filter|summarize|summarise|aggregate|profile|ingest"
)

func list(marks string) []string {
	return strings.FieldsFunc(marks, func(r rune) bool { return r == '|' })
}

// profile is all that marks one relation.
type profile struct {
	relations.Marks
	name    string
	readers []reader
	// imports are the statements that name a package whose only readers are this relation's.
	imports []string
}

// reader is a spelling of a call that reads a relation.
type reader struct {
	spelling string
	// pkg is set if another package's function of this name may read something else, as pyarrow's read_table does.
	pkg string
}

func profiles(known []relations.Relation) []*profile {
	var all []*profile
	owners := map[string][]*profile{}
	for _, relation := range known {
		p := &profile{Marks: relations.MarksOf(relation), name: relation.Name()}
		for _, call := range p.Calls {
			p.readers = append(p.readers, reader{spelling: call})
		}
		add := func(module string, member *vm.Member) {
			if member == nil || member.Effect != vm.Reads {
				return
			}
			p.addReader(module, member.Name)
			if top := topPackage(module); !slices.Contains(owners[top], p) {
				owners[top] = append(owners[top], p)
			}
		}
		vocabulary := relation.Vocabulary()
		for _, module := range vocabulary.Modules {
			for i := range module.Members {
				add(module.Name, &module.Members[i])
			}
		}
		for _, class := range vocabulary.Classes {
			add(class.Type.Module, class.New)
		}
		all = append(all, p)
	}
	for top, readers := range owners {
		if len(readers) == 1 {
			readers[0].imports = append(readers[0].imports, "import "+top, "from "+top+" import", "from "+top+".")
			slices.Sort(readers[0].imports)
		}
	}
	return all
}

// addReader needs the module before a name of one word, such as "open" or "File".
func (p *profile) addReader(module, name string) {
	r := reader{spelling: name}
	switch {
	case !strings.ContainsFunc(name[1:], func(r rune) bool { return r == '_' || unicode.IsUpper(r) }):
		r.spelling = module[strings.LastIndex(module, ".")+1:] + "." + name
	case !slices.ContainsFunc(p.Formats, func(format string) bool { return strings.Contains(strings.ToLower(name), format) }):
		r.pkg = topPackage(module)
	}
	p.readers = append(p.readers, r)
}

// readerIn returns the reader that a line names, or "".
func (p *profile) readerIn(text string, imports map[string]string) string {
	for _, r := range p.readers {
		at := index(text, r.spelling)
		if at < 0 {
			continue
		}
		receiver := r.spelling
		if before, dotted := strings.CutSuffix(text[:at], "."); dotted {
			receiver = before[strings.LastIndexFunc(before, func(r rune) bool { return !isWord(r) })+1:]
		}
		if from, imported := imports[receiver]; r.pkg == "" || !imported || from == r.pkg {
			return r.spelling
		}
	}
	return ""
}

// writers lists the audited calls that write a file, and the usual names of those that write a relation's formats.
func writers(library *vm.Library, all []*profile) (marks []string) {
	for namespace := range library.All() {
		for _, member := range namespace.Members() {
			if member.Effect == vm.Writes {
				marks = append(marks, "."+member.Name+"(")
			}
		}
	}
	for _, p := range all {
		for _, format := range p.Formats {
			marks = append(marks, ".to_"+format+"(", "write_"+format+"(", "sink_"+format+"(", "create_"+format+"(")
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

func isWord(r rune) bool {
	return r == '_' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// index finds a mark that is not part of a longer word.
func index(text, mark string) int {
	for from := 0; ; {
		found := strings.Index(text[from:], mark)
		if found < 0 {
			return -1
		}
		start := from + found
		end := start + len(mark)
		joinedLeft := start > 0 && isWord(rune(mark[0])) && isWord(rune(text[start-1]))
		joinedRight := end < len(text) && isWord(rune(mark[len(mark)-1])) && isWord(rune(text[end]))
		if !joinedLeft && !joinedRight {
			return start
		}
		from = start + 1
	}
}

// spelled returns the first of the marks that text has, or "".
func spelled(text string, marks []string) string {
	for _, mark := range marks {
		if index(text, mark) >= 0 {
			return mark
		}
	}
	return ""
}

// said is spelled for prose in lower case, where a word may end in "s".
func said(text string, words []string) string {
	for _, word := range words {
		if strings.Contains(text, word) && (index(text, word) >= 0 || index(text, word+"s") >= 0) {
			return word
		}
	}
	return ""
}
