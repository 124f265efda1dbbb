package client_test

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/fleet"
)

var server *client.Client

// TestMain runs one whole server for the tests and the examples.
func TestMain(m *testing.M) {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	dir, err := os.MkdirTemp("", "client")
	if err != nil {
		log.Fatal(err)
	}
	os.Setenv("XDG_STATE_HOME", dir)
	settings := fleet.Defaults()
	settings.Listen, settings.Cache = "127.0.0.1:0", dir
	ctx, stop := context.WithCancel(context.Background())
	var status int
	err = fleet.Run(ctx, settings, fleet.All, func(endpoint discovery.Endpoint) {
		defer stop()
		os.Setenv(discovery.ServerVariable, endpoint.Server)
		os.Setenv(discovery.TokenVariable, endpoint.Token)
		server = client.New(endpoint.Server, endpoint.Token)
		status = m.Run()
	})
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestExecuteGivesOutputFilesAndFigures(t *testing.T) {
	result, err := server.Execute(t.Context(), client.Program{
		Source: "import sys\ntext = open('in/a.txt').read()\nopen('b.txt', 'w').write(text.upper())\nprint(sys.argv[1] * 100_000)",
		Files:  client.Files{"./in/a.txt": client.FromBytes([]byte("héllo"))}, Args: []string{"x"},
	})
	must(t, err)
	written, err := result.ReadFile(t.Context(), "b.txt")
	if must(t, err); string(written) != "HÉLLO" || result.Stdout != strings.Repeat("x", 100_000)+"\n" || result.Peak == 0 || result.Peak > result.Bound {
		t.Errorf("got %q, %d bytes printed, and a peak of %v in %v", written, len(result.Stdout), result.Peak, result.Bound)
	}
	if _, err := result.Open(t.Context(), "in/a.txt"); err == nil {
		t.Error("an input opened as an output")
	}
}

func TestAProgramThatRaisesKeepsWhatItPrinted(t *testing.T) {
	result, err := server.Execute(t.Context(), client.Program{Source: "print('before')\n1 / 0"})
	if raised, ok := errors.AsType[*client.Exception](err); !ok || !strings.Contains(raised.Traceback, "ZeroDivisionError") || result.Stdout != "before\n" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestALocalFileIsReadAnewUnlessItWasPut(t *testing.T) {
	name := filepath.Join(t.TempDir(), "data")
	must(t, os.WriteFile(name, []byte("old"), 0o600))
	live := client.FromFile(name)
	put, err := server.Put(t.Context(), live)
	must(t, err)
	must(t, os.WriteFile(name, []byte("new"), 0o600))
	result, err := server.Execute(t.Context(), client.Program{
		Source: "print(open('put').read(), open('live').read())", Files: client.Files{"put": put, "live": live},
	})
	if must(t, err); result.Stdout != "old new\n" {
		t.Errorf("got %q", result.Stdout)
	}
}

func TestWrongFilesNameTheirCause(t *testing.T) {
	for cause, files := range map[string]client.Files{
		"no such file": {"a": client.FromFile(filepath.Join(t.TempDir(), "absent"))},
		"no content":   {"a": {}},
		"two of the":   {"a": client.FromString("1"), "./a": client.FromString("2")},
		"not UTF-8":    {"\xff": client.FromString("1")},
	} {
		if _, err := server.Execute(t.Context(), client.Program{Files: files}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestASessionForgetsADeclinedCellAndKeepsTheStartOfOneThatRaised(t *testing.T) {
	session, err := server.Session(client.Program{})
	must(t, err)
	_, err = session.Execute(t.Context(), "x = 1")
	must(t, err)
	if _, err = session.Execute(t.Context(), "x = 100\nimport socket"); !errors.As(err, new(*client.Decline)) {
		t.Fatalf("got %v", err)
	}
	if _, err = session.Execute(t.Context(), "x += 1\n1 / 0\nx += 10"); !errors.As(err, new(*client.Exception)) {
		t.Fatalf("got %v", err)
	}
	result, err := session.Execute(t.Context(), "x")
	if must(t, err); result.Stdout != "2\n" {
		t.Errorf("got %q", result.Stdout)
	}
}

func TestLaterCellsSeeTheFilesThatEarlierOnesWrote(t *testing.T) {
	session, err := server.Session(client.Program{Files: client.Files{"given.txt": client.FromString("old")}})
	must(t, err)
	_, err = session.Execute(t.Context(), "for name in ['given.txt', 'made.txt']:\n    with open(name, 'w') as f:\n        f.write('new ' + name)")
	must(t, err)
	result, err := session.Execute(t.Context(), "import os\nprint(sorted(os.listdir('.')), open('given.txt').read(), open('made.txt').read())")
	if must(t, err); result.Stdout != "['given.txt', 'made.txt'] new given.txt new made.txt\n" {
		t.Errorf("got %q", result.Stdout)
	}
}
