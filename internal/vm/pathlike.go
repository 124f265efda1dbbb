package vm

// PathLike is __fspath__.
type PathLike interface{ FSPath() string }

// AsPath is os.fspath(v) for a str or a PathLike.
func AsPath(v Value) (string, bool) {
	if p, ok := v.(PathLike); ok {
		return p.FSPath(), true
	}
	return AsStr(v)
}
