package scipy

import (
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// result is a named tuple, which may have further attributes.
type result struct {
	kind   *kind
	values []vm.Value
	// interval is set for a t test, and gives the bounds at a confidence level.
	interval func(level float64) (low, high float64)
}

// kind is a class of results. The first fields make the tuple, and the first shown ones its repr.
type kind struct {
	vm.Type
	fields       string
	tuple, shown int
}

func newKind(name, fields string, tuple, shown int) kind {
	return kind{vm.Type{Module: "scipy.stats", Name: name, Base: vm.TupleType, Vague: true}, fields, tuple, shown}
}

func testKind(name string) kind { return newKind(name, "statistic pvalue", 2, 2) }

var (
	pearsonResult      = newKind("PearsonRResult", "statistic pvalue correlation", 2, 2)
	significanceResult = newKind("SignificanceResult", "statistic pvalue correlation", 2, 2)
	regressionResult   = newKind("LinregressResult", "slope intercept rvalue pvalue stderr intercept_stderr", 5, 6)
	tTestResult        = newKind("TtestResult", "statistic pvalue df", 2, 3)
	contingencyResult  = newKind("Chi2ContingencyResult", "statistic pvalue dof expected_freq", 4, 4)
	intervalResult     = newKind("ConfidenceInterval", "low high", 2, 2)
	anovaResult        = testKind("F_onewayResult")
	leveneResult       = testKind("LeveneResult")
	normalResult       = testKind("NormaltestResult")
	shapiroResult      = testKind("ShapiroResult")
	mannWhitneyResult  = testKind("MannwhitneyuResult")
	kruskalResult      = testKind("KruskalResult")
	divergenceResult   = testKind("Power_divergenceResult")
)

func (k *kind) of(values ...vm.Value) *result { return &result{kind: k, values: values} }

// undefined is the result with NaN in every field.
func (k *kind) undefined() *result {
	return k.of(slices.Repeat([]vm.Value{numpy.NewFloat64(math.NaN())}, len(strings.Fields(k.fields)))...)
}

// tested is a statistic with its p-value.
func (c call) tested(k *kind, statistic, p float64, more ...vm.Value) *result {
	return k.of(append([]vm.Value{numpy.NewFloat64(statistic), c.probability(p)}, more...)...)
}

func (r *result) Type() *vm.Type  { return &r.kind.Type }
func (r *result) Plain() vm.Value { return vm.Tuple(r.values[:r.kind.tuple:r.kind.tuple]) }

func (r *result) Repr(t *vm.Thread) string {
	parts := strings.Fields(r.kind.fields)[:r.kind.shown]
	for i := range parts {
		parts[i] += "=" + vm.Repr(t, r.values[i])
	}
	return r.kind.Name + "(" + strings.Join(parts, ", ") + ")"
}

func confidenceInterval(c call) vm.Value {
	r, level := c.Self.(*result), c.number("confidence_level", 0.95)
	c.require(r.interval != nil && level > 0 && level < 1, "for this test or level")
	low, high := r.interval(level)
	return intervalResult.of(numpy.NewFloat64(low), numpy.NewFloat64(high))
}

func resultClasses() (classes []vm.Class) {
	for _, k := range []*kind{
		&pearsonResult, &significanceResult, &regressionResult, &tTestResult, &contingencyResult, &intervalResult, &anovaResult,
		&leveneResult, &normalResult, &shapiroResult, &mannWhitneyResult, &kruskalResult, &divergenceResult,
	} {
		class := vm.Class{Type: &k.Type}
		for i, name := range strings.Fields(k.fields) {
			class.Members = append(class.Members, vm.Member{Name: name, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*result).values[i] }})
		}
		if k == &tTestResult {
			class.Members = append(class.Members, function("confidence_interval", "confidence_level=", &intervalResult.Type, confidenceInterval))
		}
		classes = append(classes, class)
	}
	return classes
}
