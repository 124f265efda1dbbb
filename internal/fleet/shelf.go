package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skilleffect/skilleffect/internal/admitter"
	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/upload"
)

// A shelf is a directory on the server whose files any program may read. They
// enter the store as uploads do, so the stages know one kind of input.
type shelf struct {
	local   *checker.Local
	checker *checker.Checker
	store   store.Store
}

func openShelf(dir string, check *checker.Checker, objects store.Store) (*shelf, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	local, err := checker.NewLocal(dir)
	return &shelf{local, check, objects}, err
}

// requireApart refuses a shelf from which a program could read one of the paths.
func (s *shelf) requireApart(paths []string) error {
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		if _, outside := s.local.RealPath(absolute); outside == nil && path != "" {
			return fmt.Errorf("every tenant could read %s; keep it in another directory", path)
		}
	}
	return nil
}

// complete adds what the program finds on the shelf at paths where the proposal has nothing.
func (s *shelf) complete(ctx context.Context, tenant string, proposal *job.Proposal) error {
	var found []ir.Input
	err := admitter.Recall(ctx, s.store, tenant, proposal) // where an earlier cell raised decides which paths count
	if err == nil {
		found, err = s.checker.Resolve(ctx, proposal, s.local)
	}
	if _, declined := errors.AsType[*job.Decline](err); err != nil && !declined { // a verdict is the admitter's to give
		return err
	}
	taken := map[string]bool{}
	for _, input := range proposal.Inputs {
		taken[input.Path] = input.Kind != ir.Absent
	}
	found = slices.DeleteFunc(found, func(input ir.Input) bool { return input.Kind == ir.Absent || taken[input.Path] })
	files := &upload.Files{Local: s.local}
	if err := files.Name(ctx, found); err != nil {
		return err
	}
	added := map[string]bool{}
	for i, input := range found {
		found[i].SameAs = "" // the shelf is not the program's working directory
		if added[input.Path] = true; input.Kind == ir.File {
			if err := s.keep(ctx, files, tenant, input); err != nil {
				return err
			}
		}
	}
	proposal.Inputs = append(slices.DeleteFunc(proposal.Inputs, func(input ir.Input) bool { return added[input.Path] }), found...)
	return nil
}

func (s *shelf) keep(ctx context.Context, files *upload.Files, tenant string, input ir.Input) error {
	key := store.InputKey(tenant, input.Identity)
	if _, err := s.store.Stat(ctx, key); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := files.Open(ctx, input)
	if err != nil {
		return err
	}
	defer file.Close()
	return store.PutInput(ctx, s.store, tenant, input.Identity, file)
}
