// Package hashlib is the vocabulary of the common digests of Python's hashlib.
package hashlib

import (
	"crypto/md5"  //nolint:gosec // the program chooses its digest
	"crypto/sha1" //nolint:gosec // as above
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"io"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var hashType = &vm.Type{Module: "_hashlib", Name: "HASH"}

type digest struct{ hash.Hash }

func (*digest) Type() *vm.Type { return hashType }

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	algorithm := func(name string, create func() hash.Hash) vm.Member {
		return vm.Member{Name: name, Params: "data=, /, *, usedforsecurity=", Returns: hashType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			d := &digest{create()}
			a.Bool(t, 1, true)
			d.update(t, a)
			return d
		}}
	}
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "hashlib", Members: []vm.Member{
			algorithm("md5", md5.New), algorithm("sha1", sha1.New), algorithm("sha256", sha256.New), algorithm("sha512", sha512.New),
		}}},
		Classes: []vm.Class{{Type: hashType, Members: []vm.Member{
			{Name: "update", Params: "data, /", Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				a.Self.(*digest).update(t, a)
				return vm.None
			}},
			{Name: "digest", Returns: vm.BytesType, Call: func(_ *vm.Thread, a vm.Args) vm.Value { return vm.Bytes(a.Self.(*digest).Sum(nil)) }},
			{Name: "hexdigest", Returns: vm.StrType, Call: func(_ *vm.Thread, a vm.Args) vm.Value {
				return vm.Str(hex.EncodeToString(a.Self.(*digest).Sum(nil)))
			}},
		}}},
	}
}

func (d *digest) update(t *vm.Thread, a vm.Args) {
	switch data := a.Or(0, vm.Bytes("")).(type) {
	case vm.Bytes:
		_, err := io.WriteString(d, string(data))
		t.Check(err)
	case vm.Str:
		t.Raise(vm.TypeError, "Strings must be encoded before hashing")
	default:
		a.Unsupported(t, 0)
	}
}
