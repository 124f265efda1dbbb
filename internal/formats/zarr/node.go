// Package zarr reads the groups and arrays of a Zarr directory, in formats 2
// and 3. Metadata that it does not know in full is an error, never a guess.
package zarr

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// maxDocument is the largest metadata file that is read.
const maxDocument = 16 << 20

// Node is a group or an array.
type Node struct {
	// Dir is where the node lies among the files.
	Dir    string
	Format int
	// Array is nil for a group.
	Array *Array

	files      fs.FS
	attributes json.RawMessage
	// catalog is the consolidated metadata that covers a group, and prefix the group's path in it.
	catalog *catalog
	prefix  string
}

// documents are the metadata of one node. Format 3 has its attributes inside.
type documents struct{ main, attributes json.RawMessage }

// catalog holds the nodes below a group by their paths, and each group's children in the order of the file.
type catalog struct {
	nodes    map[string]documents
	children map[string][]string
}

// read returns a metadata file as strict JSON, or nil if there is none.
func read(files fs.FS, name string) (json.RawMessage, error) {
	info, err := fs.Stat(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if info.IsDir() || info.Size() > maxDocument {
		return nil, chunked.Errorf("%s is not a file of at most %d bytes", name, maxDocument)
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text := make([]byte, info.Size())
	if _, err := io.ReadFull(file, text); err != nil {
		return nil, err
	}
	text, ok := strict(bytes.TrimPrefix(text, []byte("\ufeff")))
	if !ok {
		return nil, chunked.Errorf("%s is not a JSON object", name)
	}
	return text, nil
}

// Open returns the node in a directory, or nil if there is none. A group
// answers from its consolidated metadata, if it has any and that is wanted.
func Open(files fs.FS, dir string, consolidated bool) (*Node, error) {
	n, err := openAs(files, dir, 3, consolidated)
	if err != nil {
		return nil, err
	}
	older, err := openAs(files, dir, 2, consolidated)
	switch {
	case err != nil || older == nil:
		return n, err
	case n != nil:
		return nil, chunked.Errorf("%s has metadata of both Zarr formats", dir)
	case older.Array == nil && consolidated:
		err = older.readCatalog2()
	}
	return older, err
}

func openAs(files fs.FS, dir string, format int, consolidated bool) (*Node, error) {
	if info, err := fs.Stat(files, dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	var d documents
	var err error
	if format == 3 {
		d.main, err = read(files, path.Join(dir, "zarr.json"))
	} else if d.main, err = read(files, path.Join(dir, ".zarray")); err == nil && d.main == nil {
		d.main, err = read(files, path.Join(dir, ".zgroup"))
	}
	if err == nil && d.main != nil && format == 2 {
		d.attributes, err = read(files, path.Join(dir, ".zattrs"))
	}
	if err != nil || d.main == nil {
		return nil, err
	}
	n := &Node{Dir: dir, Format: format, files: files}
	return n, n.parse(d, consolidated)
}

func (n *Node) parse(d documents, consolidated bool) error {
	var head struct {
		Format       int             `json:"zarr_format"`
		Kind         string          `json:"node_type"`
		Shape        json.RawMessage `json:"shape"`
		Attributes   json.RawMessage `json:"attributes"`
		Consolidated *struct {
			Metadata json.RawMessage `json:"metadata"`
		} `json:"consolidated_metadata"`
	}
	err := json.Unmarshal(d.main, &head)
	if n.attributes = d.attributes; n.Format == 3 {
		n.attributes = head.Attributes
	}
	switch {
	case err != nil:
	case head.Format != n.Format:
		err = chunked.Errorf("it declares format %d", head.Format)
	case n.Format == 2 && head.Shape != nil:
		n.Array, err = parseArray2(n, d.main)
	case n.Format == 3 && head.Kind == "array":
		n.Array, err = parseArray3(n, d.main)
	case n.Format == 3 && head.Kind != "group":
		err = chunked.Errorf("its node type is %q", head.Kind)
	case n.Format == 3 && head.Consolidated != nil && consolidated:
		n.catalog = newCatalog()
		err = eachField(head.Consolidated.Metadata, func(name string, value json.RawMessage) {
			n.catalog.add(name, documents{main: value})
		})
	}
	if err != nil {
		return chunked.Errorf("the metadata of %s cannot be used: %v", n.Dir, err)
	}
	return nil
}

func newCatalog() *catalog {
	return &catalog{nodes: map[string]documents{}, children: map[string][]string{}}
}

func (c *catalog) add(name string, d documents) {
	known, ok := c.nodes[name]
	if !ok {
		parent, base := path.Split(name)
		c.children[parent] = append(c.children[parent], base)
	}
	if d.main == nil {
		d.main = known.main
	} else {
		d.attributes = known.attributes
	}
	c.nodes[name] = d
}

func (n *Node) readCatalog2() error {
	text, err := read(n.files, path.Join(n.Dir, ".zmetadata"))
	if err != nil || text == nil {
		return err
	}
	var whole struct {
		Metadata json.RawMessage `json:"metadata"`
	}
	n.catalog = newCatalog()
	if err = json.Unmarshal(text, &whole); err == nil {
		err = eachField(whole.Metadata, func(key string, value json.RawMessage) {
			if name, kind, below := strings.Cut(key, "/.z"); below && kind == "attrs" {
				n.catalog.add(name, documents{attributes: value})
			} else if below {
				n.catalog.add(name, documents{main: value})
			}
		})
	}
	if err != nil {
		return chunked.Errorf("the consolidated metadata of %s cannot be used: %v", n.Dir, err)
	}
	return nil
}

// Consolidated reports whether a group answers from consolidated metadata, which also fixes the order of Names.
func (n *Node) Consolidated() bool { return n.catalog != nil }

// Attributes is the node's attributes, as the JSON that Python reads.
func (n *Node) Attributes() string {
	if n.attributes == nil || string(n.attributes) == "null" {
		return "{}"
	}
	return lenient(n.attributes)
}

// Child returns the node at a clean relative path below a group, or nil if there is none.
func (n *Node) Child(name string) (*Node, error) {
	if !fs.ValidPath(name) || name == "." {
		return nil, chunked.Errorf("%q is not a plain name in %s", name, n.Dir)
	}
	dir := path.Join(n.Dir, name)
	if n.catalog == nil {
		return openAs(n.files, dir, n.Format, true)
	}
	d, ok := n.catalog.nodes[n.prefix+name]
	if !ok {
		return nil, nil
	}
	child := &Node{Dir: dir, Format: n.Format, files: n.files, catalog: n.catalog, prefix: n.prefix + name + "/"}
	return child, child.parse(d, false)
}

// Names lists the children of a group.
func (n *Node) Names() ([]string, error) {
	if n.catalog != nil {
		return n.catalog.children[n.prefix], nil
	}
	entries, err := fs.ReadDir(n.files, n.Dir)
	markers := []string{"zarr.json"}
	if n.Format == 2 {
		markers = []string{".zarray", ".zgroup"}
	}
	var names []string
	for _, entry := range entries {
		for _, marker := range markers {
			if !entry.IsDir() {
				break
			}
			if _, err := fs.Stat(n.files, path.Join(n.Dir, entry.Name(), marker)); err == nil {
				names = append(names, entry.Name())
				break
			}
		}
	}
	return names, err
}

// Survey returns what reading any of the arrays in a directory takes. An array
// whose metadata cannot be used takes nothing, since it will not be read.
func Survey(files fs.FS, dir string) (needs chunked.Needs, err error) {
	err = survey(files, dir, &needs, 0)
	return needs, err
}

// maxDepth ends the survey of a directory that links to itself.
const maxDepth = 32

func survey(files fs.FS, dir string, needs *chunked.Needs, depth int) error {
	n, err := Open(files, dir, false)
	if _, unusable := errors.AsType[*chunked.Error](err); unusable || depth > maxDepth {
		return nil
	} else if err != nil {
		return err
	}
	if n != nil && n.Array != nil {
		n.Array.addTo(needs)
		return nil
	}
	entries, err := fs.ReadDir(files, dir)
	for _, entry := range entries {
		if err == nil && entry.IsDir() {
			err = survey(files, path.Join(dir, entry.Name()), needs, depth+1)
		}
	}
	return err
}
