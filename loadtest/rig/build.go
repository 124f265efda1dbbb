package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const module = "github.com/skilleffect/skilleffect"

// A Patch replaces text in one file of the checkout for a build, and leaves the file as it is.
type Patch struct {
	// Path starts at the root of the checkout.
	Path     string
	Old, New string
}

func goTool(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s, which must run inside the checkout: %w\n%s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}

// programs returns the directory of the product's programs, building them if need be.
func (r *Rig) programs(ctx context.Context) (string, error) {
	if r.options.Bin != "" {
		if len(r.options.Patches) > 0 {
			return "", errors.New("a patched product must be built here; leave out --bin")
		}
		return filepath.Abs(r.options.Bin)
	}
	root, err := goTool(ctx, "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return "", err
	}
	overlay, err := writeOverlay(r.Dir, root, r.options.Patches)
	if err != nil {
		return "", err
	}
	bin := filepath.Join(r.Dir, "bin")
	_, err = goTool(ctx, "build", "-ldflags=-w", "-overlay", overlay, "-o", bin+"/", module+"/cmd/...")
	return bin, err
}

// Apply returns the text of the patched file, and fails if the patch no longer fits.
func (p Patch) Apply(root string) (string, error) {
	text, err := os.ReadFile(filepath.Join(root, p.Path))
	if err == nil && !strings.Contains(string(text), p.Old) {
		err = fmt.Errorf("%s no longer contains %q", p.Path, p.Old)
	}
	return strings.ReplaceAll(string(text), p.Old, p.New), err
}

// writeOverlay writes the file that go build -overlay reads. It takes one patch for each path.
func writeOverlay(dir, root string, patches []Patch) (string, error) {
	replace := map[string]string{}
	for i, patch := range patches {
		text, err := patch.Apply(root)
		patched := filepath.Join(dir, fmt.Sprint("patched-", i))
		if err := errors.Join(err, os.WriteFile(patched, []byte(text), 0o644)); err != nil {
			return "", err
		}
		replace[filepath.Join(root, patch.Path)] = patched
	}
	encoded, err := json.Marshal(map[string]any{"Replace": replace})
	path := filepath.Join(dir, "overlay.json")
	return path, errors.Join(err, os.WriteFile(path, encoded, 0o644))
}
