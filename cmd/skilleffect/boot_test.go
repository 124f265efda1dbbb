//go:build linux && gc && go1.26 && !go1.27

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/startup"
)

// initialised lists the packages that the runtime finishes initialising in this executable, started with args.
func initialised(t *testing.T, args ...string) (packages []string) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	trace, _ := (&exec.Cmd{Path: executable, Args: args, Env: []string{"GODEBUG=inittrace=1"}}).CombinedOutput() // most have no job, and fail
	for line := range strings.Lines(string(trace)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "init" {
			packages = append(packages, words[1])
		}
	}
	return packages
}

func TestSmallProcessesInitialiseAllTheyImportAndNoServer(t *testing.T) {
	all := initialised(t, "test", "-test.run=^$")
	for entry, args := range map[string][]string{
		"vmproc/entry": {startup.VMName}, "command": {"skilleffect", "check"}, "submit": {"skilleffect", "submit"},
	} {
		listed, err := exec.Command("go", "list", "-f", `{{join .Deps " "}}`, "../../internal/"+entry).Output()
		if err != nil {
			t.Fatal(err)
		}
		got := initialised(t, args...)
		for _, name := range strings.Fields(string(listed)) {
			if slices.Contains(all, name) && !slices.Contains(got, name) {
				t.Errorf("%v does not initialise %s", args, name)
			}
		}
		for _, name := range []string{"github.com/yuin/gopher-lua", "github.com/nats-io/nuid", "github.com/aws/aws-sdk-go-v2/service/sts/schemas"} {
			if !slices.Contains(all, name) || slices.Contains(got, name) {
				t.Errorf("%s should be initialised by a server, and not by %v", name, args)
			}
		}
	}
}
