package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const referenceURI = "skilleffect://reference"

const instructions = "SkillEffect analyses data files of any size in a few MiB of memory. " +
	"Call inspect_file to see what is there, and then run_python with ordinary Python."

const checkDescription = "Say whether run_python would accept this code as the next cell, what it would read and write, and its memory bound. " +
	"Nothing runs. Accepted code may still abstain on a value that is not supported."

const inspectDescription = "Describe a data file of any size: its format, size, columns or layout, first rows, and the Python call that reads it, " +
	"with any separator, encoding or title rows. A directory is listed."

const runPreface = `Run Python 3.12 as a notebook cell over files of any size: they are streamed, so read them whole, without chunks or samples. ` +
	`Variables persist between calls, also after an exception. The repr of a bare last expression is shown. Long output is cut.
The answer is exactly what CPython gives, or the cell is declined ("abstained") with its line and a way out, and has no effect. ` +
	`Then rewrite that line, or use another Python tool.
Paths must not depend on data. Write to new files only, and read them in a later cell. Sort sets and directory listings before showing them. ` +
	`There are no plots, network, subprocesses or magics, and no modules but these.
`

// runDescription comes from the audited tables. Some hosts cut a description at 2,048 characters.
var runDescription = sync.OnceValue(func() string {
	var packages, reading, writing []string
	for namespace := range registry.Library().All() {
		if top, _, _ := strings.Cut(namespace.Name, "."); namespace.Class == nil && top != "builtins" && top[0] != '_' {
			packages = append(packages, top)
		}
		for _, member := range append(namespace.Members(), namespace.New) {
			switch {
			case member == nil:
			case member.Effect == vm.Writes:
				writing = append(writing, member.Name)
			case member.Effect == vm.Reads || member.Effect == vm.Opens:
				reading = append(reading, member.Qualified())
			}
		}
	}
	return fmt.Sprintf("%sModules, in their common parts: %s.\nReaders: %s.\nWriters: %s.\nThe resource %s lists every name.",
		runPreface, strings.Join(distinct(packages), ", "), grouped(reading), strings.Join(distinct(writing), ", "), referenceURI)
})

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// grouped lists qualified names by their first part, as in "gzip open; pandas read_csv, read_json".
func grouped(qualified []string) string {
	var owners []string
	members := map[string][]string{}
	for _, name := range qualified {
		owner, _, _ := strings.Cut(name, ".")
		owners, members[owner] = append(owners, owner), append(members[owner], name[strings.LastIndexByte(name, '.')+1:])
	}
	owners = distinct(owners)
	for i, owner := range owners {
		owners[i] = owner + " " + strings.Join(distinct(members[owner]), ", ")
	}
	return strings.Join(owners, "; ")
}

func readReference(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	var lines []string
	for namespace := range registry.Library().All() {
		line := "module " + namespace.Name + ":"
		if namespace.Class != nil {
			line = "class " + namespace.Class.String() + ":"
		}
		for _, member := range namespace.Members() {
			line += " " + member.Name
		}
		if !strings.HasSuffix(line, ":") {
			lines = append(lines, line+"\n")
		}
	}
	contents := &mcp.ResourceContents{URI: referenceURI, MIMEType: plainText, Text: strings.Join(distinct(lines), "")}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}
