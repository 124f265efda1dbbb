package relations

// Marks are what shows, in a document, that a relation is meant. The calls that
// read it need no mark: its vocabulary lists them.
type Marks struct {
	// Formats are the words for its inputs in prose, in lower case.
	Formats []string
	// Calls are spellings in code that stand for a read, besides those of its vocabulary.
	Calls []string
	// Metadata are spellings in code that need only a header, and Parts those that need only some of the data.
	Metadata, Parts []string
}

// MarksOf returns what a relation's optional Marks method does. Without one, its name is its only mark.
func MarksOf(r Relation) Marks {
	if marked, ok := r.(interface{ Marks() Marks }); ok {
		return marked.Marks()
	}
	return Marks{Formats: []string{r.Name()}}
}
