package engine

import (
	"encoding/binary"
	"weak"
)

// interned makes equal constructions share one node, for as long as it is in use.
type interned[T any] struct {
	nodes   map[string]weak.Pointer[T]
	sweepAt int
}

func (in *interned[T]) get(key identity, build func() *T) *T {
	if node := in.nodes[string(key)].Value(); node != nil {
		return node
	}
	if len(in.nodes) >= in.sweepAt {
		live := map[string]weak.Pointer[T]{}
		for key, node := range in.nodes {
			if node.Value() != nil {
				live[key] = node
			}
		}
		in.nodes, in.sweepAt = live, len(live)+len(live)/2+256
	}
	node := build()
	in.nodes[string(key)] = weak.Make(node)
	return node
}

// identity is an unambiguous encoding of how a node was built.
type identity []byte

func identify(name string) identity { return identity(nil).text(name) }

func (id identity) text(s string) identity { return append(id.number(uint64(len(s))), s...) }

func (id identity) number(n uint64) identity { return binary.AppendUvarint(id, n) }

func (id identity) flag(set bool) identity { return append(id, asByte(set)) }

func (id identity) exprs(exprs []*Expr) identity {
	id = id.number(uint64(len(exprs)))
	for _, e := range exprs {
		id = id.number(e.id)
	}
	return id
}

func asByte(b bool) byte {
	if b {
		return 1
	}
	return 0
}
