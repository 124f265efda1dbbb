package vm

import (
	"hash/maphash"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
)

var (
	hashSeed = maphash.MakeSeed()
	// hashKeys keep an input from choosing keys that collide.
	hashKeys = [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}
)

// hashWords mixes two words and a length by two wide multiplications.
func hashWords(first, last uint64, length int) uint64 {
	high, low := bits.Mul64(first^hashKeys[0], last^hashKeys[1])
	high, low = bits.Mul64(high^hashKeys[2]^uint64(length), low^hashKeys[1])
	return high ^ low
}

func hashText(text string) uint64 {
	if uint(len(text)-1) >= maxWord {
		return maphash.String(hashSeed, text)
	}
	first, last := digest(text)
	return hashWords(first, last, len(text))
}

// Hash is equal for equal keys, and raises for an unhashable value. It is not
// CPython's hash, and must not reach the output.
func Hash(t *Thread, v Value) uint64 {
	switch v := v.(type) {
	case Str:
		return hashText(string(v))
	case Int:
		return hashWords(uint64(v), 0, 0)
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
		return hashText(string(v))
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
