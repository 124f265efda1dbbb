// Package registry lists every relation and vocabulary. Adding one means adding a line here.
package registry

import (
	"sync"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/collections"
	csvmodule "github.com/skilleffect/skilleffect/internal/lib/csv"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/decimal"
	"github.com/skilleffect/skilleffect/internal/lib/functools"
	"github.com/skilleffect/skilleffect/internal/lib/glob"
	"github.com/skilleffect/skilleffect/internal/lib/hashlib"
	"github.com/skilleffect/skilleffect/internal/lib/heapq"
	"github.com/skilleffect/skilleffect/internal/lib/itertools"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/lib/math"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/operator"
	"github.com/skilleffect/skilleffect/internal/lib/os"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/lib/pathlib"
	"github.com/skilleffect/skilleffect/internal/lib/polars"
	"github.com/skilleffect/skilleffect/internal/lib/re"
	"github.com/skilleffect/skilleffect/internal/lib/scipy"
	"github.com/skilleffect/skilleffect/internal/lib/sparse"
	"github.com/skilleffect/skilleffect/internal/lib/statistics"
	"github.com/skilleffect/skilleffect/internal/lib/stringmod"
	"github.com/skilleffect/skilleffect/internal/lib/sys"
	"github.com/skilleffect/skilleffect/internal/lib/typing"
	"github.com/skilleffect/skilleffect/internal/lib/warnings"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/anndata"
	"github.com/skilleffect/skilleffect/internal/relations/csv"
	"github.com/skilleffect/skilleffect/internal/relations/fcs"
	"github.com/skilleffect/skilleffect/internal/relations/hdf5"
	"github.com/skilleffect/skilleffect/internal/relations/parquet"
	"github.com/skilleffect/skilleffect/internal/relations/sequences"
	"github.com/skilleffect/skilleffect/internal/relations/text"
	"github.com/skilleffect/skilleffect/internal/relations/xlsx"
	"github.com/skilleffect/skilleffect/internal/relations/zarr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Relations lists the kinds of input that a program may read.
func Relations() []relations.Relation {
	return []relations.Relation{
		anndata.Relation(),
		csv.Relation{},
		hdf5.Relation(),
		parquet.Relation{},
		fcs.Relation{},
		sequences.Relation{},
		text.Relation{},
		xlsx.Relation{},
		zarr.Relation(),
	}
}

// Library is the union of the shared vocabularies and those of the relations.
func Library() *vm.Library { return library() }

var library = sync.OnceValue(func() *vm.Library {
	vocabularies := []vm.Vocabulary{
		builtins.Vocabulary(),
		vm.ClassVocabulary(),
		collections.Vocabulary(),
		csvmodule.Vocabulary(),
		datetime.Vocabulary(),
		decimal.Vocabulary(),
		functools.Vocabulary(),
		glob.Vocabulary(),
		hashlib.Vocabulary(),
		heapq.Vocabulary(),
		itertools.Vocabulary(),
		json.Vocabulary(),
		math.Vocabulary(),
		numpy.Vocabulary(),
		operator.Vocabulary(),
		os.Vocabulary(),
		pandas.Vocabulary(),
		pathlib.Vocabulary(),
		polars.Vocabulary(),
		re.Vocabulary(),
		scipy.Vocabulary(),
		sparse.Vocabulary(),
		statistics.Vocabulary(),
		stringmod.Vocabulary(),
		sys.Vocabulary(),
		typing.Vocabulary(),
		warnings.Vocabulary(),
	}
	for _, relation := range Relations() {
		vocabularies = append(vocabularies, relation.Vocabulary())
	}
	return vm.NewLibrary(vocabularies...)
})
