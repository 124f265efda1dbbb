package text

import (
	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Loan is the input of a parser that reads when it is asked to: a path, or an unread file that it has taken over.
type Loan struct {
	// Call is the parser's call, without its other arguments.
	Call relations.Call
	// Name is the path as the program wrote it.
	Name   string
	Binary bool
	// Codec is in its initial state.
	Codec codec.Codec

	file *File
	turn int
}

// Borrow takes the first argument of a parser, and raises as open would.
func Borrow(t *vm.Thread, a vm.Args) *Loan {
	loan := &Loan{Call: relations.Call{Name: a.Callee().Qualified()}}
	f, isFile := a.At[0].(*File)
	if !isFile {
		loan.Name = files.Arg(t, a, 0)
		files.MustBeFile(t, loan.Name)
		loan.Call.Path, loan.Codec = files.Clean(t, loan.Name), *codec.Must(t, codec.UTF8, "strict")
		return loan
	}
	if f.newline != translated && f.newline != "" {
		t.Abstain("parsing a file that was opened with newline=%q is not supported", f.newline)
	}
	loan.Call.Opened, loan.Call.Path = f.Consume(t), f.call.Path
	loan.Name, loan.Binary, loan.Codec, loan.file, loan.turn = f.name, f.binary, f.codec, f, f.rewinds
	return loan
}

// IsGzip reports whether a parser's call is on a file from gzip.open.
func IsGzip(call relations.Call) bool { return call.Opened != nil && call.Opened.Name == gzipOpen }

// Check comes before each read. It raises if the program has closed the file.
func (l *Loan) Check(t *vm.Thread) {
	if l.file != nil {
		if l.file.mustBeOpen(t); l.file.rewinds != l.turn {
			t.AbstainHint("call the parser again", "parsing %q after a seek is not supported", l.Name)
		}
	}
	t.Effect()
}

// Close closes the file, if the parser was given one.
func (l *Loan) Close(t *vm.Thread) {
	if l.file != nil {
		l.file.close(t)
	}
}

// Create is open(name, "w"), for a writer that is given a path.
func Create(t *vm.Thread, name string) *File {
	return openFile(t, relations.Call{Name: builtinOpen, Args: map[string]vm.Value{"mode": vm.Str("w")}}, name)
}
