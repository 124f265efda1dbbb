// Package ir is what the checker hands to the VM: the checked program, the
// only files it may touch, the canonical scan of each read, and its capacities.
// It is plain data with one encoding, so its digest identifies it.
package ir

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Version is the format of Program.
const Version = 1

// Program is a checked program and its plan.
type Program struct {
	Version int `json:"version"`
	// Name is the path the program was started by: sys.argv[0].
	Name string `json:"name"`
	// Source is the text that was checked. The VM compiles this and nothing else.
	Source string   `json:"source"`
	Args   []string `json:"args,omitempty"`
	// Notebook is set if the source is a cell.
	Notebook *Notebook `json:"notebook,omitempty"`
	// Inputs is all the program can see of the file system, sorted by path.
	Inputs []Input `json:"inputs,omitempty"`
	// Outputs are the paths it may create, sorted.
	Outputs []string `json:"outputs,omitempty"`
	Scans   []Scan   `json:"scans,omitempty"`
	Config  Config   `json:"config"`
}

// InputKind says what is at an input's path.
type InputKind string

// The kinds of input.
const (
	File      InputKind = "file"      // its bytes may be read
	Listed    InputKind = "listed"    // a file of which only the name and size are seen
	Directory InputKind = "directory" // its entries are the inputs below it
	Absent    InputKind = "absent"    // the program names it and nothing is there
)

// Input binds a path to the bytes that were checked.
type Input struct {
	// Path is clean and slash-separated. A relative one starts at the working directory.
	Path string    `json:"path"`
	Kind InputKind `json:"kind"`
	Size int64     `json:"size,omitempty"`
	// Identity changes whenever the bytes do: "sha256:HEX" for an upload,
	// "local:..." for a file's device, inode and times.
	Identity string `json:"identity,omitempty"`
	// SameAs is the direct path inside the working directory, where Path reaches
	// it from the root, through ".." or by a link.
	SameAs string `json:"same_as,omitempty"`
	// Real is the absolute path without links. It is there only if the program asks for it.
	Real string `json:"real,omitempty"`
}

// Place returns the path in the working directory of an output in this directory.
func (in Input) Place(output string) string {
	if in.SameAs == "" || output == "" {
		return output
	}
	return path.Join(in.SameAs, path.Base(output))
}

// Place returns the path under which one of the program's outputs is staged and published.
func (p *Program) Place(output string) string {
	dir, _ := Tree(p.Inputs).Lookup(path.Dir(output))
	return dir.Place(output)
}

// Scan is the bounded form of one read of one input.
type Scan struct {
	Relation string `json:"relation"`
	// Call is the qualified name that reads, such as "pandas.read_csv".
	Call string `json:"call"`
	Path string `json:"path"`
	// Options and Facts are canonical JSON that only the relation interprets.
	Options json.RawMessage `json:"options,omitempty"`
	Facts   json.RawMessage `json:"facts,omitempty"`
}

// Config holds the choices that set a job's bound. None changes its output.
type Config struct {
	// Window is how many input bytes one thread holds at a time.
	Window  mem.Bytes `json:"window_bytes"`
	Threads int       `json:"threads"`
	// Heap is the capacity for live interpreter objects, checked after collection.
	Heap mem.Bytes `json:"heap_bytes"`
	// State is the capacity for groups, sorts and kept columns, past which they spill.
	State mem.Bytes `json:"state_bytes"`
	// Output is the memory that staging output may hold.
	Output mem.Bytes `json:"output_bytes"`
	// Arena is State plus the windows of the scans. The checker derives it.
	Arena mem.Bytes `json:"arena_bytes"`
	// Loan is how much of the arena the heap's garbage may fill until the arena needs it.
	Loan mem.Bytes `json:"loan_bytes,omitempty"`
	// Uncached says that the arena has no room set aside for decoded chunks. A run that needs many asks for more.
	Uncached bool `json:"uncached,omitempty"`
}

// Digest identifies p. A lease names it, and a worker runs nothing else.
func (p *Program) Digest() (string, error) {
	encoded, err := json.Marshal(p)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(encoded)
	return "sha256:" + hex.EncodeToString(sum[:]), nil
}
