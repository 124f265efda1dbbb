package text

import (
	"bufio"
	"io"
	"math"
	"path"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	binaryFileType = &vm.Type{Module: "io", Name: "BufferedIOBase"}
	readerType     = &vm.Type{Module: "_io", Name: "BufferedReader", Base: binaryFileType}
	writerType     = &vm.Type{Module: "_io", Name: "BufferedWriter", Base: binaryFileType}
	gzipFileType   = &vm.Type{Module: "gzip", Name: "GzipFile", Base: binaryFileType}
)

// File is what open returns. Its scan starts with the first read, so until then a parser can take it over.
type File struct {
	mode
	call relations.Call
	// name is the path as the program wrote it.
	name             string
	closed, consumed bool
	rewinds          int
	made             vm.Turn

	in     *reader
	out    *bufio.Writer
	output io.Closer
}

type writersKey struct{}

func openFile(t *vm.Thread, call relations.Call, name string) *File {
	m, err := parseMode(call)
	if err != nil {
		t.Abstain("%v", err)
	}
	call.Path = files.Clean(t, name)
	f := &File{mode: m, call: call, name: name, made: t.Turn()}
	if m.writing {
		f.create(t)
	} else {
		files.MustBeFile(t, name)
	}
	return f
}

// writers holds the files that are open for writing, by path. CPython flushes them at exit.
func writers(t *vm.Thread) map[string]*File {
	return vm.Local(t, writersKey{}, func() map[string]*File {
		open := map[string]*File{}
		t.Defer(func() {
			for _, f := range open {
				f.close(t)
			}
		})
		return open
	})
}

func (f *File) create(t *vm.Thread) {
	if _, base := path.Split(f.name); base == "" || base == "." {
		t.Abstain("writing to %q is not supported", f.name)
	}
	t.Reserve(chunk)
	output := files.Create(t, f.name, f.appending)
	f.out, f.output = bufio.NewWriterSize(output, chunk), output
	writers(t)[f.call.Path] = f
}

func (f *File) close(t *vm.Thread) {
	if f.out != nil {
		t.Check(f.out.Flush())
		t.Check(f.output.Close())
		delete(writers(t), f.call.Path)
	}
	f.in.stopFeed()
	f.closed, f.in, f.out = true, nil, nil
}

// Consume hands an unread file to a parser, and returns the call that opened it.
// Where the parser leaves it is not followed, so reading it afterwards abstains.
func (f *File) Consume(t *vm.Thread) *relations.Call {
	if f.ready(t, false); f.in != nil {
		t.AbstainHint("pass the path, and skip lines with the parser's own option", "parsing a file that has been read from is not supported")
	}
	f.consumed = true
	return &f.call
}

// Spend notes that a parser has left the position where it is not followed.
func (f *File) Spend() {
	f.in.stopFeed()
	f.consumed, f.in = true, nil
}

func (f *File) mustBeOpen(t *vm.Thread) {
	if f.closed {
		e := vm.NewException(vm.ValueError, "I/O operation on closed file.")
		e.Inexact = f.binary
		t.Throw(e)
	}
}

func (f *File) ready(t *vm.Thread, writing bool) {
	switch f.mustBeOpen(t); {
	case f.writing != writing:
		t.Abstain("%q was not opened in a mode that allows this", f.name)
	case f.consumed:
		t.AbstainHint("open it again", "reading %q after a parser has read it is not supported", f.name)
	}
	t.EffectOn(f.made)
}

// Made tells a loop over a set which of its turns opened the file.
func (f *File) Made() vm.Turn { return f.made }

func (f *File) reader(t *vm.Thread) *reader {
	if f.in != nil && !f.consumed {
		t.EffectOn(f.made)
		return f.in
	}
	f.ready(t, false)
	f.in = &reader{mode: f.mode, source: openSource(t, f.call.Name, f.call.Path), feedAt: math.MaxInt64, feedGap: feedAfter}
	if f.in.isJSON && mayFeed(t, f.codec) {
		f.in.feedAt = feedAfter
	}
	return f.in
}

// copied is value for a line.
func (f *File) copied(t *vm.Thread, data string) vm.Value {
	if len(data) > longLine {
		return f.value(data)
	} else if f.binary {
		return t.Fill(vm.BytesType, len(data), func(room []byte) []byte { return append(room, data...) })
	}
	return t.Word(data)
}

func (f *File) value(data string) vm.Value {
	if f.binary {
		return vm.Bytes(data)
	}
	return vm.Str(data)
}

// Type implements vm.Value.
func (f *File) Type() *vm.Type {
	switch {
	case !f.binary:
		return builtins.TextFileType
	case f.writing:
		return writerType
	case f.call.Name == gzipOpen:
		return gzipFileType
	}
	return readerType
}

// Iter implements vm.Iterable.
func (f *File) Iter(t *vm.Thread) vm.Iterator {
	f.mustBeOpen(t)
	return f
}

// Next implements vm.Iterator.
func (f *File) Next(t *vm.Thread) vm.Value { return f.Lend(t, vm.Loan{}) }

// Lend implements vm.Lending.
func (f *File) Lend(t *vm.Thread, loan vm.Loan) vm.Value {
	switch line := f.reader(t).line(t); {
	case line == "":
		return nil
	case f.binary || len(line) > longLine:
		return f.copied(t, line)
	default:
		return loan.Line(t, line)
	}
}

// HasLines implements vm.LineSource.
func (f *File) HasLines() bool { return !f.binary }

// NextLine implements vm.LineSource.
func (f *File) NextLine(t *vm.Thread) string { return f.reader(t).line(t) }

// Enter implements vm.ContextManager.
func (f *File) Enter(t *vm.Thread) vm.Value { return f.Iter(t) }

// Exit implements vm.ContextManager.
func (f *File) Exit(t *vm.Thread, _ *vm.Exception) bool {
	f.close(t)
	return false
}

// WriteText implements builtins.TextWriter.
func (f *File) WriteText(t *vm.Thread, text string) {
	if f.ready(t, true); f.binary {
		t.Raise(vm.TypeError, "a bytes-like object is required, not 'str'")
	}
	if f.newline == "\r\n" {
		text = strings.ReplaceAll(text, "\n", f.newline)
	}
	f.write(t, f.codec.Encode(t, text))
}

func (f *File) write(t *vm.Thread, data string) {
	files.MustBeWritable(t, f.output)
	_, err := f.out.WriteString(data)
	t.Check(err)
}
