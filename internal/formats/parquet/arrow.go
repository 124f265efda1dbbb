package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
)

// flat is a table in a FlatBuffer, which is how Arrow stores the types that Parquet lacks.
type flat struct {
	buffer []byte
	at     int // 0 for an absent table
}

func (t flat) bytes(at, n int) []byte {
	if at < 0 || n < 0 || at > len(t.buffer)-n {
		damaged("its Arrow schema points outside itself")
	}
	return t.buffer[at : at+n]
}

func (t flat) short(at int) int { return int(binary.LittleEndian.Uint16(t.bytes(at, 2))) }
func (t flat) word(at int) int  { return int(int32(binary.LittleEndian.Uint32(t.bytes(at, 4)))) }

// slot is where a field is, or 0.
func (t flat) slot(i int) int {
	if t.at == 0 {
		return 0
	}
	slots := t.at - t.word(t.at)
	if entry := 4 + 2*i; entry < t.short(slots) && t.short(slots+entry) != 0 {
		return t.at + t.short(slots+entry)
	}
	return 0
}

// small reads a field whose value fits in a byte.
func (t flat) small(i int, fallback int64) int64 {
	if at := t.slot(i); at != 0 {
		return int64(t.bytes(at, 1)[0])
	}
	return fallback
}

func (t flat) follow(at int) flat {
	if at == 0 {
		return flat{t.buffer, 0}
	}
	return flat{t.buffer, at + t.word(at)}
}

// child is a table, a vector or a string.
func (t flat) child(i int) flat { return t.follow(t.slot(i)) }
func (t flat) item(i int) flat  { return t.follow(t.at + 4 + 4*i) }
func (t flat) text() string     { return string(t.bytes(t.at+4, min(t.len(), maxName))) }

func (t flat) len() int {
	if t.at == 0 {
		return 0
	}
	return t.word(t.at)
}

// Arrow's types, by their ids in the union.
const (
	arrowDate      = 8
	arrowTimestamp = 10
	arrowDuration  = 18
)

// applyArrow refines the fields by the schema that Arrow's writers add.
func (f *File) applyArrow(encoded string) {
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(message) < 12 || string(message[:4]) != "\xff\xff\xff\xff" {
		unsupported("its Arrow schema is damaged, or older than Arrow 0.15")
	}
	root := flat{buffer: message[8:]}
	root.at = root.word(0)
	schema := root.child(2)
	fields := schema.child(1)
	if fields.len() != len(f.Fields) {
		unsupported("its Arrow schema has %d columns, and the file %d", fields.len(), len(f.Fields))
	}
	for i := range f.Fields {
		f.Fields[i].refine(fields.item(i))
	}
	// Arrow reads the metadata of this schema in place of the footer's.
	stored := ""
	for pairs, i := schema.child(2), 0; i < min(pairs.len(), maxFields); i++ {
		if pair := pairs.item(i); pair.child(0).text() == "pandas" && stored == "" {
			value := pair.child(1)
			stored = string(value.bytes(value.at+4, value.len()))
		}
	}
	f.Pandas = stored
}

func (f *Field) refine(arrow flat) {
	kind, details, dictionary := arrow.small(2, 0), arrow.child(3), arrow.child(4)
	f.Categorical, f.Ordered = dictionary.at != 0, dictionary.small(2, 0) != 0
	switch {
	case f.Kind == Other:
	case kind == arrowDuration && f.Kind == Int && f.Bits == 64:
		f.Kind, f.Unit = Duration, unitName(details.small(0, 1))
	case kind == arrowTimestamp && f.Zone != "" && details.child(1).len() > 0:
		f.Zone = details.child(1).text()
	case kind == arrowDuration, kind == arrowDate && f.Kind != Date, kind == arrowTimestamp && f.Kind != Timestamp:
		f.Kind, f.Why = Other, "of a type that readers disagree on"
	}
	const maxPairs = 64
	for pairs, i := arrow.child(6), 0; i < min(pairs.len(), maxPairs); i++ {
		if strings.HasPrefix(pairs.item(i).child(0).text(), "ARROW:extension") {
			f.Kind, f.Why = Other, "of an extension type"
		}
	}
}
