package vm

import (
	"slices"
	"strings"
)

// lacks ends an operation that v does not implement: with CPython's TypeError
// for a core value, and otherwise by abstaining.
func (t *Thread) lacks(v Value, doing, message string) Value {
	if IsCore(v) {
		t.Raise(TypeError, message, v.Type().Name)
	}
	return t.Abstain("%s a value of type %s is not supported", doing, v.Type().Name)
}

// knownToLack reports whether CPython raises AttributeError for v.name.
func knownToLack(v Value, name string) bool {
	var public string
	switch v.(type) {
	case none:
	case Bool, Int, *BigInt:
		public = "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag is_integer numerator real to_bytes"
	case Float:
		public = "as_integer_ratio conjugate fromhex hex imag is_integer real"
	case Str:
		public = "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha " +
			"isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower " +
			"lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split " +
			"splitlines startswith strip swapcase title translate upper zfill"
	case Tuple:
		public = "count index"
	case *List:
		public = "append clear copy count extend index insert pop remove reverse sort"
	case *Dict:
		public = "clear copy fromkeys get items keys pop popitem setdefault update values"
	default:
		return instanceLacks(v, name)
	}
	return !strings.HasPrefix(name, "__") && !slices.Contains(strings.Fields(public), name)
}
