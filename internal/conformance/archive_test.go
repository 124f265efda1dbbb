package conformance

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/tools/txtar"
)

type archive struct {
	*txtar.Archive
	path string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a archive) index(name string) int {
	return slices.IndexFunc(a.Files, func(f txtar.File) bool { return f.Name == name })
}

func (a archive) text(name string) (string, bool) {
	if i := a.index(name); i >= 0 {
		return string(a.Files[i].Data), true
	}
	return "", false
}

// programs lists the names of the cases.
func (a archive) programs() (names []string) {
	for _, file := range a.Files {
		if name, ok := strings.CutSuffix(file.Name, ".py"); ok {
			names = append(names, name)
		}
	}
	return names
}

func (a archive) args(name string) []string {
	text, _ := a.text(name + ".args")
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// extract writes the inputs to a new directory.
func (a archive) extract(t *testing.T) string {
	dir := t.TempDir()
	for _, file := range a.Files {
		extension := path.Ext(file.Name)
		if slices.Contains([]string{".py", ".out", ".abstains", ".args"}, extension) {
			if a.index(strings.TrimSuffix(file.Name, extension)+".py") < 0 {
				t.Fatalf("%s belongs to no program", file.Name)
			}
			continue
		}
		name, data := expand(t, file.Name, file.Data)
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	return dir
}

func expand(t *testing.T, name string, data []byte) (string, []byte) {
	switch extension := path.Ext(name); extension {
	case ".quoted":
		text, err := strconv.Unquote(strings.TrimSpace(string(data)))
		must(t, err)
		return expand(t, strings.TrimSuffix(name, extension), []byte(text))
	case ".packed":
		r, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
		must(t, err)
		data, err = io.ReadAll(r)
		must(t, err)
		return strings.TrimSuffix(name, extension), data
	case ".repeat":
		first, rest, _ := bytes.Cut(data, []byte("\n"))
		count, err := strconv.Atoi(string(first))
		must(t, err)
		return expand(t, strings.TrimSuffix(name, extension), bytes.Repeat(rest, count))
	case ".from":
		copied, err := os.ReadFile(strings.TrimSpace(string(data)))
		must(t, err)
		return strings.TrimSuffix(name, extension), copied
	case ".gz":
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(data)
		must(t, errors.Join(err, w.Close()))
		return name, packed.Bytes()
	}
	return name, data
}

// transcript is the form in which both CPython's run and ours are compared.
func transcript(stdout string, written map[string]string, raised bool, stderr string) string {
	text := section(stdout)
	if raised {
		lines := strings.Split(strings.TrimRight(stderr, "\n"), "\n")
		return text + strings.TrimSpace("--- raised "+lines[len(lines)-1]) + "\n"
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		text += "--- wrote " + name + "\n" + section(written[name])
	}
	return text
}

// section keeps exact what an archive could not hold as it is.
func section(text string) string {
	switch {
	case !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") || strings.Contains("\n"+text, "\n-- "):
		return fmt.Sprintf("--- quoted %q\n", text)
	case text != "" && !strings.HasSuffix(text, "\n"):
		return text + "\n--- no final newline\n"
	}
	return text
}

// agrees allows a transcript to end after the class of its exception.
func agrees(got, want string) bool {
	before, last, raised := strings.Cut(want, "--- raised ")
	if class, cut := strings.CutSuffix(last, ":\n"); raised && cut && !strings.Contains(class, " ") {
		return strings.HasPrefix(got, before+"--- raised "+class+":")
	}
	return got == want
}

func filesUnder(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

var referenceEnv = []string{"LC_ALL=C.UTF-8", "TZ=UTC"}

// record runs a program on the real Python and stores its transcript.
func (a archive) record(t *testing.T, name string) {
	python := os.Getenv("SKILLEFFECT_PYTHON")
	if python == "" {
		t.Fatal("-record needs SKILLEFFECT_PYTHON to name the reference interpreter")
	}
	source, _ := a.text(name + ".py")
	dir, program := a.extract(t), filepath.Join(t.TempDir(), "case.py")
	if strings.Contains(source, "__file__") {
		program = filepath.Join(dir, "case.py") // where the case is taken to be when it is run
	}
	must(t, os.WriteFile(program, []byte(source), 0o644))
	inputs := filesUnder(t, dir)

	var stdout, stderr strings.Builder
	command := exec.CommandContext(t.Context(), python, append([]string{"-W", "ignore", program}, a.args(name)...)...)
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, referenceEnv, &stdout, &stderr
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	written := filesUnder(t, dir)
	maps.DeleteFunc(written, func(name, data string) bool {
		before, existed := inputs[name]
		return existed && before == data
	})
	recorded := transcript(stdout.String(), written, !command.ProcessState.Success(), stderr.String())

	if old, ok := a.text(name + ".out"); !ok {
		a.Files = slices.Insert(a.Files, a.index(name+".py")+1, txtar.File{Name: name + ".out", Data: []byte(recorded)})
	} else if !agrees(recorded, old) {
		a.Files[a.index(name+".out")].Data = []byte(recorded)
	}
	must(t, os.WriteFile(a.path, txtar.Format(a.Archive), 0o644))
}

func TestOnlyAnExceptionsTextMayBeLeftOut(t *testing.T) {
	got := transcript("1\n", nil, true, "Traceback\nKeyError: 'a'\n")
	for want, same := range map[string]bool{
		"1\n--- raised KeyError: 'a'\n": true,
		"1\n--- raised KeyError:\n":     true,
		"1\n--- raised KeyError: 'b'\n": false,
		"1\n--- raised IndexError:\n":   false,
		"--- raised KeyError:\n":        false,
		"1\n":                           false,
	} {
		if agrees(got, want) != same {
			t.Errorf("agrees(%q, %q) = %v", got, want, !same)
		}
	}
}
