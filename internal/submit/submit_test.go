package submit

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/fleet"
	"github.com/skilleffect/skilleffect/internal/job"
)

func write(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func submit(t *testing.T, settings Settings, source string, wantExit int, wantText string) {
	t.Helper()
	write(t, "job.py", source)
	var stdout, stderr bytes.Buffer
	settings.Stdout, settings.Stderr = &stdout, &stderr
	err := Run(t.Context(), settings, []string{"job.py"})
	exit, ok := errors.AsType[cli.Exit](err)
	if err != nil && !ok {
		exit = job.ExitUsage
		stderr.WriteString(err.Error())
	}
	matches := stdout.String() == wantText
	if wantExit != 0 {
		matches = stdout.Len() == 0 && strings.Contains(stderr.String(), wantText)
	}
	if int(exit) != wantExit || !matches {
		t.Fatalf("%s\ngot %d, %q, %q; want %d, %q", source, exit, &stdout, &stderr, wantExit, wantText)
	}
}

func TestSubmitToALocalServer(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv(discovery.ServerVariable, "")
	t.Setenv(discovery.TokenVariable, "")
	t.Chdir(t.TempDir())
	submit(t, Settings{}, "print(1)", 5, "skilleffect serve")

	server := fleet.Defaults()
	server.Listen, server.Inputs = "127.0.0.1:0", t.TempDir()
	write(t, filepath.Join(server.Inputs, "shared", "shelf.txt"), "from the server")
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- fleet.Run(t.Context(), server, fleet.All, func(discovery.Endpoint) { close(ready) }) }()
	select {
	case <-ready:
		t.Cleanup(func() { <-ended })
	case err := <-ended:
		t.Fatal(err)
	}

	const copier = "text = open('in.txt').read()\nwith open('out.txt', 'w') as f:\n    f.write(text * 2)\nprint(text)\n"
	write(t, "in.txt", "one")
	submit(t, Settings{ReportPath: "out.txt"}, copier, 2, "would replace")
	submit(t, Settings{}, copier, 0, "one\n")
	write(t, "in.txt", "two")
	submit(t, Settings{}, copier, 5, "out.txt exists")
	if kept, err := os.ReadFile("out.txt"); string(kept) != "oneone" {
		t.Fatalf("out.txt holds %q, %v", kept, err)
	}

	elsewhere := filepath.Join(t.TempDir(), "far.txt")
	write(t, elsewhere, "far")
	submit(t, Settings{}, "print(open('"+elsewhere+"').read())", 3, "outside-path")
	submit(t, Settings{Inputs: []string{filepath.Dir(elsewhere)}}, "print(open('"+elsewhere+"').read())", 0, "far\n")
	submit(t, Settings{}, "print(open('shared/shelf.txt').read())", 0, "from the server\n")
	submit(t, Settings{}, "import os\nprint(sorted(os.listdir('.')))", 0, "['in.txt', 'job.py', 'out.txt', 'shared']\n")
	write(t, filepath.Join(server.Inputs, "shared", "shelf.csv"), "price\n2\n")
	submit(t, Settings{}, "import pandas as pd\nprint(pd.read_csv('shared/shelf.csv').price.sum())", 0, "2\n")
	submit(t, Settings{}, "import sys\nprint('no data', file=sys.stderr)\nsys.exit(1)", 1, "no data\n")
	here, _ := os.Getwd()
	submit(t, Settings{}, "open('"+here+"/absolute.txt', 'w').write('x')", 0, "")
	submit(t, Settings{}, "print(open('absolute.txt').read())", 0, "x\n")
	submit(t, Settings{Inputs: []string{filepath.Dir(elsewhere)}}, "open('"+elsewhere+"2', 'w')", 3, "outside-path")
	submit(t, Settings{}, "from pathlib import Path\nhere = Path(__file__).resolve().parent\n(here / 'new').mkdir()\n"+
		"(here / 'new/copy.txt').write_text((here / 'in.txt').read_text())\nprint(__file__)", 0, here+"/job.py\n")
	submit(t, Settings{}, "print(open('new/copy.txt').read())", 0, "two\n")
	submit(t, Settings{}, "open('absent.txt')", 1, "FileNotFoundError")
	submit(t, Settings{Cap: 1 << 20}, "print(1)", 3, "over-cap")
}
