package vm

// A loop that only subscripts its variable, or looks for a value in it, cannot tell a tuple
// from a stand-in that does those two things. A sketch decodes only the items asked for.

// Sketcher is an iterator that can give sketches in place of its tuples.
type Sketcher interface {
	// Sketches returns an iterator that shares this one's position.
	Sketches() Iterator
}

// SketchPage is a Page of tuples that can give a sketch of one.
type SketchPage interface {
	Sketch(i int) Value
}
