package schemas

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skilleffect/skilleffect/internal/job"
)

var update = flag.Bool("update", false, "write the schemas again from the Go types")

func TestGoTypesMatchTheSchemas(t *testing.T) {
	declared := readDeclarations(t)
	for name, message := range map[string]any{
		"proposal": job.Proposal{}, "order": job.Order{}, "staged": job.Staged{},
		"manifest": job.Manifest{}, "verdict": job.Verdict{}, "report": job.Report{},
		"problem": job.Problem{}, "digests": job.Digests{},
	} {
		schema := derivation{declarations: declared, closed: name == "proposal"}.root(reflect.TypeOf(message), name)
		matchPublished(t, "v1/"+name+".schema.json", schema)
	}
}

func matchPublished(t *testing.T, path string, schema object) {
	t.Helper()
	derived, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, append(derived, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	published, err := Files.ReadFile(path)
	var want, got object
	if err != nil || json.Unmarshal(published, &want) != nil || json.Unmarshal(derived, &got) != nil {
		t.Fatalf("%s cannot be read: %v", path, err)
	}
	wording := cmpopts.IgnoreMapEntries(func(key string, value any) bool {
		_, isText := value.(string)
		return key == "description" && isText
	})
	if diff := cmp.Diff(want, got, wording); diff != "" {
		t.Errorf("%s and its Go type differ. If old messages stay valid, run `go test ./schemas -update`;"+
			" if not, this is a new version.\n%s", path, diff)
	}
}
