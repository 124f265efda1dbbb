package vm

import (
	"hash/maphash"
	"math"
	"math/big"
)

var hashSeed = maphash.MakeSeed()

// Hash is equal for equal keys, and raises for an unhashable value. It is not
// CPython's hash, and must not reach the output.
func Hash(t *Thread, v Value) uint64 {
	switch v := v.(type) {
	case Str:
		return maphash.String(hashSeed, string(v))
	case Int:
		return maphash.Comparable(hashSeed, int64(v))
	case Bool:
		return Hash(t, v.int())
	case Float:
		if f := float64(v); f == math.Trunc(f) && !math.IsInf(f, 0) {
			return Hash(t, FloatToInt(t, f))
		}
		if v != v {
			return 1
		}
		return maphash.Comparable(hashSeed, float64(v))
	case *BigInt:
		return maphash.Bytes(hashSeed, (*big.Int)(v).Bytes())
	case Bytes:
		return maphash.String(hashSeed, string(v))
	case Tuple:
		t.Descend()
		hash := uint64(len(v))
		for _, item := range v {
			hash = (hash<<31|hash>>33)*0x9E3779B97F4A7C15 + Hash(t, item)
		}
		t.Ascend()
		return hash
	case *Set:
		if v.Frozen {
			var hash uint64
			for _, e := range v.table.entries {
				if e.key != nil {
					hash += e.hash
				}
			}
			return hash
		}
	case none, ellipsis:
		return 0
	case Range, *DictView:
		t.Abstain("a %s as a key is not supported", v.Type().Name)
	case Hasher:
		return v.Hash(t)
	case Subclass:
		if _, mutable := v.Plain().(*Dict); !mutable {
			return Hash(t, v.Plain())
		}
	}
	if hasOnlyIdentity(v) {
		return maphash.Comparable(hashSeed, v)
	}
	panic(t.lacks(v, "hashing", "unhashable type: '%s'"))
}
