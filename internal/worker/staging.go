package worker

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Staging holds what a run wrote. Its files have no names, so nothing is visible
// before publication and nothing is left behind by a crash.
type Staging struct {
	dir   string
	files map[string]*os.File
}

// create makes an output's file, in place of any earlier one.
func (s *Staging) create(path string) (*os.File, error) {
	file, err := fileio.CreateAnonymous(s.dir)
	if err != nil {
		return nil, fmt.Errorf("stage output: %w", err)
	}
	if s.files == nil {
		s.files = map[string]*os.File{}
	}
	s.files[path].Close()
	s.files[path] = file
	return file, nil
}

// Open reads a staged output from its start, as often as needed. The reader is
// also an io.Seeker and an io.ReaderAt.
func (s *Staging) Open(artifact job.Artifact) (io.ReadCloser, error) {
	file, ok := s.files[artifact.Path]
	if !ok {
		if artifact.Path == "" {
			return stagedReader{io.NewSectionReader(nil, 0, 0)}, nil // nothing was printed
		}
		return nil, &fs.PathError{Op: "open staged", Path: artifact.Path, Err: fs.ErrNotExist}
	}
	reader, err := fileio.NewFile(file)
	if err != nil {
		return nil, err
	}
	return stagedReader{reader.SectionReader}, nil
}

// stagedReader shares the descriptor that Staging owns.
type stagedReader struct{ *io.SectionReader }

func (stagedReader) Close() error { return nil }

// Close discards the outputs.
func (s *Staging) Close() {
	for _, file := range s.files {
		file.Close()
	}
	s.files = nil
}
