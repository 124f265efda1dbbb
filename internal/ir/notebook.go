package ir

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"
)

// Notebook makes a program's source the newest cell of a session.
type Notebook struct {
	// Cells are the sources of the earlier cells, oldest first.
	Cells []string `json:"cells,omitempty"`
	// Past is what is known of their first runs. Without it, every statement runs again.
	Past *Past `json:"past,omitempty"`
}

// Past is what runs of cells have shown.
type Past struct {
	// Completed counts, for each cell, the top-level statements that ended without an exception.
	Completed []int `json:"completed"`
	// Changed gives, for a path, how many of the first cells may have seen something else there.
	Changed map[string]int `json:"changed,omitempty"`
}

// Trail is what the run of a cell leaves for the next: no values, only what happened and over which inputs.
type Trail struct {
	Past
	// Digest is the SessionDigest of the cells that ran.
	Digest string  `json:"digest"`
	Inputs []Input `json:"inputs,omitempty"`
}

// Sources lists the cells of p, its own source last.
func (p *Program) Sources() []string {
	if p.Notebook == nil {
		return []string{p.Source}
	}
	return append(append([]string{}, p.Notebook.Cells...), p.Source)
}

// Past is nil unless p continues a trail.
func (p *Program) Past() *Past {
	if p.Notebook == nil {
		return nil
	}
	return p.Notebook.Past
}

// SessionDigest identifies the first cells of p, with the name and the arguments that they saw.
func (p *Program) SessionDigest(cells int) string {
	encoded, _ := json.Marshal([][]string{append([]string{p.Name}, p.Args...), p.Sources()[:cells]}) // text always encodes
	sum := sha256.Sum256(encoded)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Trail is the trail of the first cells of p, given how many statements each completed.
func (p *Program) Trail(completed []int) *Trail {
	trail := &Trail{Past: Past{Completed: completed}, Digest: p.SessionDigest(len(completed)), Inputs: p.Inputs}
	if past := p.Past(); past != nil {
		trail.Changed = past.Changed
	}
	return trail
}

// CellName is what diagnostics and tracebacks call a cell. Cells count from 1.
func CellName(cell int) string { return "<cell " + strconv.Itoa(cell) + ">" }
