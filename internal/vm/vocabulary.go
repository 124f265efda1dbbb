package vm

// Vocabulary is an audited table. The checker, the VM and the reference all
// read it, and a name that is absent abstains. Vocabularies may add to the same
// module or class.
type Vocabulary struct {
	Modules []Module
	Classes []Class
}

// Module lists the audited names of a module, such as "builtins" or "os.path".
type Module struct {
	Name    string
	Members []Member
}

// Class lists the audited methods and properties of a type.
type Class struct {
	Type    *Type
	Members []Member
	// Without names, between spaces, the members of the base that are not audited for this class.
	Without string
	// New is what calling the class does, if that is audited.
	New *Member
	// Item is the kind of x[i] and Element the kind of what iteration yields; nil if it varies.
	Item, Element *Type
	// Dynamic marks a class with attributes that come from data, such as a frame's columns.
	Dynamic bool
}

// Member is one audited name. Exactly one of Call, Get and Value is set.
type Member struct {
	Name string
	// Params is the signature, without self, in Python's notation with the
	// defaults left out: "path, /, sep=, *, header=, **kwargs". It lists only what
	// is audited, in the library's positions, so any other argument abstains.
	Params string
	// Returns is the kind of the result, or nil if it varies.
	Returns *Type
	Effect  Effect
	// Target names the parameter that takes the path, if it is not the first.
	Target string
	// Output names the parameter of a reading member that takes a path to write.
	Output string
	// Copies marks a parser that reads an open file as the program would, and does not take it over.
	Copies bool
	// Static marks a class's member that takes no instance, such as dict.fromkeys.
	// Its self is the class.
	Static bool

	Call  func(t *Thread, args Args) Value
	Get   func(t *Thread, self Value) Value
	Value Value
	// Quick, beside Call, is tried first on one positional argument. It returns nil to leave the call to Call.
	Quick func(t *Thread, self, arg Value) Value
	// Bare, beside Call, serves a call with no arguments.
	Bare func(t *Thread, self Value) Value
	// Pair, beside Call, serves a function's call with two positional arguments and no others.
	Pair func(t *Thread, x, y Value) Value
	// Parse, beside Call, returns the thread's Parser, which is tried first on one str.
	Parse func(t *Thread) Parser
}

// Effect tells the checker what a member does besides returning a value.
// A member that touches files takes its path as self or as its first parameter.
type Effect uint8

// The effects.
const (
	// Opaque members are only ever run by the VM.
	Opaque Effect = iota
	// Pure members depend on their arguments alone, change nothing and are
	// cheap, so the checker may call them on constants to resolve a path.
	Pure
	// Inspects members are Pure, but also look at names and sizes of files.
	Inspects
	// Reads members read a file, and must be claimed by exactly one relation.
	Reads
	// Writes members create a file when they are given a path.
	Writes
	// Opens members read or write, according to their "mode" parameter.
	Opens
)
