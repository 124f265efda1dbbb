package relations

import (
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/ir"
)

// Sized is the facts of an input whose bound depends on its size alone.
type Sized struct {
	// Absent says that there is no file, so that opening it raises.
	Absent bool  `json:"absent,omitempty"`
	Size   int64 `json:"size"`
}

// SizeFacts returns the encoded Sized of a claim's path.
func SizeFacts(inputs fs.FS, claim Claim) (json.RawMessage, error) {
	info, err := fs.Stat(inputs, claim.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return json.Marshal(Sized{Absent: true})
	} else if err != nil {
		return nil, err
	}
	return json.Marshal(Sized{Size: info.Size()})
}

// SizeOf decodes the facts that SizeFacts gave a scan.
func SizeOf(scan ir.Scan) (facts Sized, err error) {
	err = json.Unmarshal(scan.Facts, &facts)
	return facts, err
}

// Lower is the scan of a claim whose input defines no attributes.
func (c Claim) Lower(relation string, facts json.RawMessage) Lowered {
	return Lowered{Scan: ir.Scan{Relation: relation, Call: c.Call, Path: c.Path, Options: c.Options, Facts: facts}}
}
