package schemas

import (
	"os"
	"reflect"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/skilleffect/skilleffect/internal/job"
)

func TestTheOpenAPIDocumentHasTheRoutesAndTheGoTypes(t *testing.T) {
	routes, err := os.ReadFile("routes.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var document object
	if err := yaml.Unmarshal(routes, &document); err != nil {
		t.Fatal(err)
	}
	d := derivation{declarations: readDeclarations(t), defs: object{}, home: "#/components/schemas/"}
	for _, body := range []any{
		job.Proposal{}, job.Verdict{}, job.Ref{}, job.Checked{}, job.Problem{}, job.Digests{},
		job.Page{}, job.Detail{}, job.Abstentions{}, job.Status{},
	} {
		d.of(reflect.TypeOf(body))
	}
	d.defs["Proposal"].(object)["additionalProperties"] = false
	document["components"].(object)["schemas"] = d.defs
	delete(document, "x-shared")
	matchPublished(t, "v1/openapi.json", document)
}
