package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// A file that a program opens belongs to the parser that its text goes to. Following the text only
// picks the relation: a file whose text is lost sight of is read as plain text, to the same result.

// maxFollowed is how many reads one value is followed for.
const maxFollowed = 2 * maxValues

// origins is some reads, at least one. It never changes, so values share it.
type origins struct{ reads []*read }

// readFrom adds to the reads that v may come from.
func (v value) readFrom(more *origins) value {
	if v.from == nil {
		v.from = more
	} else if more != nil && more != v.from && len(v.from.reads) < maxFollowed && !slices.Contains(v.from.reads, more.reads[0]) {
		v.from = &origins{slices.Concat(v.from.reads, more.reads)}
	}
	return v
}

// hand notes that the first argument of a function is passed to it, and returns the reads that its result may come
// from: those of a method's receiver, as in line.strip(), or of what an iterator is made of, as in islice(f, 10).
func (a *analysis) hand(m *vm.Builtin, self *value, args *arguments) *origins {
	if self != nil && self.from != nil {
		return self.from
	}
	var passed value
	for i, arg := range args.positional {
		if i == 0 && arg.from != nil && !a.dead {
			a.steps += len(arg.from.reads) / 16
			name := m.Qualified()
			for _, r := range arg.from.reads {
				if key := r.key(); !slices.Contains(a.handedTo[key], name) {
					a.handedTo[key] = append(a.handedTo[key], name)
				}
			}
		}
		if m.Returns == vm.IteratorType {
			passed = passed.readFrom(arg.from)
		}
	}
	return passed.from
}

// key is the same for all the reads that the VM cannot tell apart.
func (r *read) key() [2]string { return [2]string{r.call.Name, r.call.Path} }
