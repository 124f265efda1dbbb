// Package registry lists every relation and vocabulary. Adding one means adding a line here.
package registry

import (
	"sync"

	"github.com/skilleffect/skilleffect/internal/lib/argparse"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/calendar"
	"github.com/skilleffect/skilleffect/internal/lib/collections"
	"github.com/skilleffect/skilleffect/internal/lib/copymod"
	csvmodule "github.com/skilleffect/skilleffect/internal/lib/csv"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/decimal"
	"github.com/skilleffect/skilleffect/internal/lib/functools"
	"github.com/skilleffect/skilleffect/internal/lib/glob"
	"github.com/skilleffect/skilleffect/internal/lib/hashlib"
	"github.com/skilleffect/skilleffect/internal/lib/heapq"
	"github.com/skilleffect/skilleffect/internal/lib/html"
	"github.com/skilleffect/skilleffect/internal/lib/itertools"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/lib/logging"
	"github.com/skilleffect/skilleffect/internal/lib/math"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/operator"
	"github.com/skilleffect/skilleffect/internal/lib/os"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/lib/pathlib"
	"github.com/skilleffect/skilleffect/internal/lib/polars"
	"github.com/skilleffect/skilleffect/internal/lib/pprint"
	"github.com/skilleffect/skilleffect/internal/lib/re"
	"github.com/skilleffect/skilleffect/internal/lib/scipy"
	"github.com/skilleffect/skilleffect/internal/lib/sparse"
	"github.com/skilleffect/skilleffect/internal/lib/statistics"
	"github.com/skilleffect/skilleffect/internal/lib/stringio"
	"github.com/skilleffect/skilleffect/internal/lib/stringmod"
	"github.com/skilleffect/skilleffect/internal/lib/sys"
	"github.com/skilleffect/skilleffect/internal/lib/textwrap"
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

// known lists each relation with the Python packages that it adds names to.
func known() []relation {
	return []relation{
		{anndata.Relation(), "anndata"},
		{csv.Relation{}, "pandas polars"},
		{hdf5.Relation(), "h5py"},
		{parquet.Relation{}, "pandas polars"},
		{fcs.Relation{}, "array flowio numpy"},
		{sequences.Relation{}, "Bio"},
		{text.Relation{}, "_io builtins gzip io pathlib"},
		{text.JSON{}, "pandas polars"},
		{xlsx.Relation{}, "openpyxl pandas zipfile"},
		{zarr.Relation(), "zarr"},
	}
}

type relation struct {
	relations.Relation
	packages string
}

// Relations lists the kinds of input that a program may read.
func Relations() (all []relations.Relation) {
	for _, r := range known() {
		all = append(all, r.Relation)
	}
	return all
}

// shelves lists the shared vocabularies and those of the relations.
func shelves() []vm.Shelf {
	all := []vm.Shelf{
		{Packages: "_io builtins", Load: builtins.Vocabulary},
		{Packages: "builtins dataclasses", Load: vm.ClassVocabulary},
		{Packages: "calendar", Load: calendar.Vocabulary},
		{Packages: "collections", Load: collections.Vocabulary},
		{Packages: "_csv csv", Load: csvmodule.Vocabulary},
		{Packages: "datetime", Load: datetime.Vocabulary},
		{Packages: "decimal", Load: decimal.Vocabulary},
		{Packages: "functools", Load: functools.Vocabulary},
		{Packages: "glob", Load: glob.Vocabulary},
		{Packages: "_hashlib hashlib", Load: hashlib.Vocabulary},
		{Packages: "bisect heapq", Load: heapq.Vocabulary},
		{Packages: "itertools", Load: itertools.Vocabulary},
		{Packages: "json", Load: json.Vocabulary},
		{Packages: "math", Load: math.Vocabulary},
		{Packages: "numpy", Load: numpy.Vocabulary},
		{Packages: "operator", Load: operator.Vocabulary},
		{Packages: "os", Load: os.Vocabulary},
		{Packages: "numpy pandas", Load: pandas.Vocabulary},
		{Packages: "os pathlib", Load: pathlib.Vocabulary},
		{Packages: "polars", Load: polars.Vocabulary},
		{Packages: "re", Load: re.Vocabulary},
		{Packages: "scipy", Load: scipy.Vocabulary},
		{Packages: "scipy", Load: sparse.Vocabulary},
		{Packages: "statistics", Load: statistics.Vocabulary},
		{Packages: "string", Load: stringmod.Vocabulary},
		{Packages: "builtins sys", Load: sys.Vocabulary},
		{Packages: "__future__ typing", Load: typing.Vocabulary},
		{Packages: "_io io", Load: stringio.Vocabulary},
		{Packages: "argparse", Load: argparse.Vocabulary},
		{Packages: "copy", Load: copymod.Vocabulary},
		{Packages: "html", Load: html.Vocabulary},
		{Packages: "logging traceback", Load: logging.Vocabulary},
		{Packages: "pprint", Load: pprint.Vocabulary},
		{Packages: "textwrap", Load: textwrap.Vocabulary},
		{Packages: "warnings", Load: warnings.Vocabulary},
	}
	for _, r := range known() {
		all = append(all, vm.Shelf{Packages: r.packages, Load: r.Vocabulary})
	}
	return all
}

// Library is the union of the shelves.
func Library() *vm.Library { return library() }

var library = sync.OnceValue(func() *vm.Library { return vm.NewShelved(shelves()...) })
