// Package replay decides which statements of earlier cells need not run again.
//
// It rests on one fact from the first run of each cell: how many of its top-level
// statements completed. A statement is skipped if nothing that runs later reads a
// name it binds, and it cannot change anything that outlives it. That is so in two cases:
//
//   - It is pure: it calls only names that are listed as changing nothing, on values
//     that the VM finds to be plain data when it gets there. It may also fill a
//     container that a skipped statement made.
//   - It is closed: every variable that it reads is a constant, or was made by
//     skipped statements from nothing that is alive.
//
// Whatever is not understood runs.
package replay

import (
	"maps"
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// maxRounds keeps planning linear in the size of the cells. Past it, everything runs.
const maxRounds = 64

// Step is what to do at one top-level statement.
type Step struct {
	Skip bool
	// Guards are the globals that must hold plain data for the skip to be right.
	Guards []*syntax.Symbol
}

// Plan has a step for each statement that the cells reached.
type Plan map[syntax.Stmt]Step

// Reached is the statements of a cell that started, given how many completed.
func Reached(cell syntax.Cell, completed int) []syntax.Stmt {
	return cell.Body[:min(completed+1, len(cell.Body))]
}

type statement struct {
	summary
	node syntax.Stmt
	// runs only ever turns true.
	runs   bool
	guards names
}

type planner struct {
	statements []*statement
	// volatile are the globals that a call may assign.
	volatile names
}

// New plans the cells before the last. Completed has a count for each of them.
// A statement that starts at a position in forced runs, since a guard of it has failed.
func New(module *syntax.Module, completed []int, forced []syntax.Pos) Plan {
	p := planner{volatile: names{}}
	for i, cell := range module.Cells {
		last, done := i == len(completed), len(cell.Body)
		if !last {
			done = completed[i]
		}
		for j, node := range Reached(cell, done) {
			s := &statement{summary: summarise(node, module.Scope), node: node}
			if j == done { // it raised, so any of its assignments may be missing
				s.definite = nil
			}
			s.runs = last || s.ambient || slices.Contains(forced, node.Position())
			maps.Copy(p.volatile, s.shared)
			p.statements = append(p.statements, s)
		}
	}
	plan := Plan{}
	for range maxRounds {
		if grew := p.markNeeded(); !p.markUnsafe() && !grew {
			for _, s := range p.statements {
				plan[s.node] = Step{!s.runs, slices.Collect(maps.Keys(s.guards))}
			}
			break
		}
	}
	return plan
}

// markNeeded makes a statement run if one that runs may read what it binds, and reports whether it found any.
func (p *planner) markNeeded() (grew bool) {
	live, pinned := names{}, names{}
	for _, s := range p.statements {
		if s.runs {
			maps.Copy(pinned, s.latent)
		}
	}
	for _, s := range slices.Backward(p.statements) {
		if !s.runs && (live.meets(s.binds) || pinned.meets(s.binds)) {
			s.runs, grew = true, true
		}
		if s.runs {
			for name := range s.definite {
				delete(live, name)
			}
			maps.Copy(live, s.reads)
		}
	}
	return grew
}

// markUnsafe makes a statement run if skipping it could show, and reports whether it found any.
func (p *planner) markUnsafe() (grew bool) {
	w := world{variables: map[*syntax.Symbol]variable{}, volatile: p.volatile, held: summary{latent: names{}, unlisted: names{}}}
	for _, s := range p.statements {
		if s.runs {
			w.run(s)
		} else if !w.skip(s) {
			s.runs, grew = true, true
			w.run(s)
		}
	}
	return grew
}

// names is a set of globals.
type names map[*syntax.Symbol]bool

func (n names) meets(few names) bool {
	for name := range few {
		if n[name] {
			return true
		}
	}
	return false
}
