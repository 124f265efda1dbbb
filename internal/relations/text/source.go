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

// pass reads a file once from its start. The feed may do so on its own thread.
type pass struct {
	inputs       fs.FS
	path         string
	offset, size int64
	// failure is the file's own error, as opposed to one in its compression.
	failure error
}

func (p *pass) Read(buffer []byte) (int, error) {
	buffer = buffer[:min(int64(len(buffer)), p.size-p.offset)]
	if len(buffer) == 0 {
		return 0, io.EOF
	}
	if _, p.failure = (files.Input{Inputs: p.inputs, Path: p.path}).ReadAt(buffer, p.offset); p.failure != nil {
		return 0, p.failure
	}
	p.offset += int64(len(buffer))
	return len(buffer), nil
}

// source gives a file's bytes, inflated if need be.
type source struct {
	pass
	isJSON, compressed, ended bool
	stream                    io.Reader
	buffer                    []byte
	witness                   *job.ScanWitness
	// position is how many bytes it has given, and counted how many of the file's the witness knows of.
	position, counted int64
}

// delivered moves the position, and brings the witness up to date.
func (s *source) delivered(n int64) {
	w := s.witness
	w.Counts[deliveredCount] += n
	w.Counts[fetchedCount] += s.offset - s.counted
	if s.position, s.counted = s.position+n, s.offset; s.offset > 0 && (len(w.Ranges) == 0 || w.Ranges[0][1] < s.offset) {
		w.Ranges = [][2]int64{{0, s.offset}}
	}
}

func openSource(t *vm.Thread, call, path string) *source {
	scan := t.FindScan(call, path, json.RawMessage(noOptions))
	var f facts
	t.Check(json.Unmarshal(t.Program().Scans[scan].Facts, &f))
	s := &source{pass: pass{inputs: t.Inputs(), path: path, size: f.Size}, witness: t.Witness(scan), compressed: inflates(call, path)}
	s.isJSON = t.Program().Scans[scan].Relation == JSON{}.Name()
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
	// After the feed, a short read brings the chunks back to CPython's.
	n, err := io.ReadAtLeast(s.stream, s.buffer[:min(int64(len(s.buffer)), chunk-s.position%chunk)], 1)
	if s.delivered(int64(n)); errors.Is(err, io.EOF) {
		s.ended, s.stream, s.buffer = true, nil, nil
		s.witness.Counts[finishedCount]++
		return nil
	}
	s.check(t, err)
	return s.buffer[:n]
}
