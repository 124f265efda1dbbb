package discovery

import (
	"net"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALocalTokenGoesOnlyToItsLiveServer(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	withdraw, err := Advertise("http://", &net.TCPAddr{IP: net.IPv4zero, Port: 7000}, "local")
	must(t, err)
	defer withdraw()
	// What a killed server leaves: the file, without its lock.
	must(t, os.WriteFile(filepath.Join(state, "skilleffect", "servers", "dead.json"),
		[]byte(`{"version":1,"server":"http://127.0.0.1:7001","token":"dead"}`), 0o600))

	for _, c := range []struct{ server, token, want string }{
		{"", "", "http://127.0.0.1:7000 local"},
		{"http://localhost:7000/", "", "http://127.0.0.1:7000 local"},
		{"", "given\r\n", "http://127.0.0.1:7000 given"},
		{"https://fleet.example", "given", "https://fleet.example given"},
		{"https://fleet.example", "", "error"},
		{"127.0.0.1:7000", "given", "error"},
		{"http://127.0.0.1:7001", "", "error"},
	} {
		t.Setenv(ServerVariable, c.server)
		t.Setenv(TokenVariable, c.token)
		got := "error"
		if found, err := Find(); err == nil {
			got = found.Server + " " + found.Token
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
