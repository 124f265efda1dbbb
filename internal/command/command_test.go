package command

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestNoServerIsInitialisedFirst(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if slices.Contains(strings.Fields(string(listed)), "net/http") {
		t.Error("this package depends on net/http, so run and check wait for the servers and clients to initialise")
	}
}
