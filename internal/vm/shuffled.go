package vm

// Shuffled runs f, which calls Python code for the elements of a set. It abstains
// if that code has an effect or raises, since either could show their order.
func (t *Thread) Shuffled(f func()) {
	t.unorderedDepth++
	if t.Try(f) != nil {
		t.AbstainOrder()
	}
	t.unorderedDepth--
}
