package vm

import "github.com/skilleffect/skilleffect/internal/advice"

// hint is the way out of an exception that ends the program. For a key that
// a dict lacks, it supposes that the dict is a row of a file.
func (e *Exception) hint(t *Thread) string {
	const mostKeys, mostListed = 1000, 20
	if e.searched == nil || len(e.Args) != 1 || e.searched.Len() > mostKeys || e.searched.shelved() != nil {
		return e.Hint
	}
	wanted, ok := e.Args[0].(Str)
	var names []string
	listed := NewList()
	for key := range e.searched.All() {
		if name, ok := key.(Str); ok {
			names = append(names, string(name))
			listed.Append(t, name)
		}
	}
	if !ok || names == nil {
		return ""
	}
	if hint := advice.Misread(string(wanted), names, "delimiter"); hint != "" {
		return hint
	}
	switch i := advice.Meant(string(wanted), names); {
	case i >= 0:
		return "did you mean the key " + shorten(Repr(t, Str(names[i]))) + "?"
	case len(names) > mostListed:
		return ""
	case advice.Untitled(names):
		return "the keys are " + shorten(Repr(t, listed)) + "; if that is a title above a file's header, skip it with next(file)"
	}
	return "the keys are " + shorten(Repr(t, listed))
}
