package text

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// pass reads a file once from its start, and keeps the witness.
type pass struct {
	inputs       fs.FS
	path         string
	offset, size int64
	witness      *job.ScanWitness
	// failure is the file's own error, as opposed to one in its compression.
	failure error
}

func (p *pass) Read(buffer []byte) (int, error) {
	buffer = buffer[:min(int64(len(buffer)), p.size-p.offset, window)]
	if len(buffer) == 0 {
		return 0, io.EOF
	}
	if _, p.failure = (files.Input{Inputs: p.inputs, Path: p.path}).ReadAt(buffer, p.offset); p.failure != nil {
		return 0, p.failure
	}
	p.offset += int64(len(buffer))
	p.witness.Counts[fetchedCount] += int64(len(buffer))
	p.reach()
	return len(buffer), nil
}

func (p *pass) reach() {
	if len(p.witness.Ranges) == 0 || p.witness.Ranges[0][1] < p.offset {
		p.witness.Ranges = [][2]int64{{0, p.offset}}
	}
}

// source gives a file's bytes, inflated if need be.
type source struct {
	pass
	compressed, ended bool
	stream            io.Reader
	buffer            []byte
}

func openSource(t *vm.Thread, call, path string) *source {
	scan := t.FindScan(call, path, json.RawMessage(noOptions))
	var f facts
	t.Check(json.Unmarshal(t.Program().Scans[scan].Facts, &f))
	s := &source{pass: pass{inputs: t.Inputs(), path: path, size: f.Size, witness: t.Witness(scan)}, compressed: inflates(call, path)}
	if s.witness.Counts == nil {
		s.witness.Counts = map[string]int64{}
	}
	s.witness.Counts[passesCount]++
	t.Reserve(buffers(s.size, s.compressed))
	s.stream, s.buffer = bufio.NewReaderSize(&s.pass, int(min(s.size, window))), make([]byte, min(s.size+1, chunk))
	if s.compressed && s.size > 0 {
		inflated, err := gzip.NewReader(s.stream)
		s.check(t, err)
		s.stream, s.buffer = inflated, make([]byte, chunk)
	}
	return s
}

func (s *source) check(t *vm.Thread, err error) {
	if t.Check(s.failure); err != nil {
		t.AbstainHint("check the file with gzip -t", "%s is damaged or is not a gzip file: %v", s.path, err)
	}
}

// next returns the next chunk, which is valid until the following call. It is empty at the end.
func (s *source) next(t *vm.Thread) []byte {
	if s.ended {
		return nil
	}
	t.Reserve(chunk)
	n, err := io.ReadAtLeast(s.stream, s.buffer, 1)
	if errors.Is(err, io.EOF) {
		s.ended, s.stream, s.buffer = true, nil, nil
		s.witness.Counts[finishedCount]++
		return nil
	}
	s.check(t, err)
	s.witness.Counts[deliveredCount] += int64(n)
	return s.buffer[:n]
}
