package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/job"
)

// placement makes a job's files appear together, each whole, without leaving its root.
type placement struct {
	root *os.Root
	// made lists what to remove, last first, if any file fails.
	made []string
}

func placeFiles(ctx context.Context, dir string, files []job.Artifact, outputs Outputs) (err error) {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	p, drafts := &placement{root: root}, make([]string, len(files))
	defer func() {
		for _, draft := range drafts {
			_ = root.Remove(draft)
		}
		for _, name := range slices.Backward(p.made) {
			if err != nil {
				_ = root.Remove(name)
			}
		}
	}()
	for i, file := range files {
		if err := p.compare(file); !errors.Is(err, fs.ErrNotExist) {
			if err != nil {
				return err
			}
			continue
		}
		drafts[i] = path.Join(path.Dir(file.Path), ".skilleffect-"+rand.Text())
		if err := p.draft(ctx, drafts[i], file, outputs); err != nil {
			return fmt.Errorf("write %s: %w", file.Path, err)
		}
	}
	for i, file := range files {
		if drafts[i] != "" {
			if err := p.reveal(drafts[i], file); err != nil {
				return err
			}
		}
	}
	return nil
}

// compare returns nil if the file is there with the same bytes, and fs.ErrNotExist if nothing is.
func (p *placement) compare(file job.Artifact) error {
	if _, err := p.root.Lstat(file.Path); err != nil {
		return err
	}
	if info, err := p.root.Stat(file.Path); err == nil && info.Mode().IsRegular() && info.Size() == file.Size {
		existing, err := fileio.FS(p.root.FS()).Open(file.Path)
		if err != nil {
			return err
		}
		defer existing.Close()
		if sum, _, err := digest.Read(existing); err != nil || sum == file.Digest {
			return err
		}
	}
	return job.Declinef(job.Failed, job.CodeOutputExists, "%s exists with other contents, so nothing was written", file.Path).
		WithHint("remove it, or write to another name")
}

func (p *placement) draft(ctx context.Context, name string, file job.Artifact, outputs Outputs) error {
	if err := p.makeDirs(path.Dir(name)); err != nil {
		return err
	}
	source, err := outputs.Open(file)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := p.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = fileio.Copy(target, interruptible{ctx, digest.Verified(source, file.Digest)})
	return errors.Join(err, target.Close())
}

func (p *placement) makeDirs(dir string) error {
	if _, err := p.root.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return err
	}
	if err := p.makeDirs(path.Dir(dir)); err != nil {
		return err
	}
	err := p.root.Mkdir(dir, 0o777)
	if err == nil {
		p.made = append(p.made, dir)
	} else if errors.Is(err, fs.ErrExist) {
		return nil // another job made it first
	}
	return err
}

// reveal gives a draft its name. Unlike a rename, a link fails if the name is taken.
func (p *placement) reveal(draft string, file job.Artifact) error {
	err := p.root.Link(draft, file.Path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		// The file system has no links. Take the name first, so that the rename replaces only our own file.
		var held *os.File
		if held, err = p.root.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			p.made = append(p.made, file.Path)
			return errors.Join(held.Close(), p.root.Rename(draft, file.Path))
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return p.compare(file)
	}
	if err == nil {
		p.made = append(p.made, file.Path)
	}
	return err
}

type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}
