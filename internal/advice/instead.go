package advice

import (
	"slices"
	"strings"
)

// An alternative is what to do in place of any of its names.
type alternative struct{ names, hint string }

const (
	noCharts  = "charts cannot be drawn, so remove the plotting and print the numbers behind it"
	noChance  = "a run has no random numbers, so choose rows by position, as in df.head(n) or df.iloc[::k]"
	fitByHand = "fit a line with scipy.stats.linregress"
)

var forModules = []alternative{
	{"matplotlib pylab seaborn plotly altair bokeh", noCharts},
	{"sklearn", fitByHand + ", scale with (x - x.mean()) / x.std(ddof=0), encode with pd.get_dummies, and compute metrics with pandas"},
	{"statsmodels", fitByHand + ", and take tests such as ttest_ind, f_oneway and chi2_contingency from scipy.stats"},
	{"random secrets uuid", noChance},
	{"tabulate rich", "print a table with df.to_string()"},
	{"tqdm", "loop over the values themselves, without a progress bar"},
	{"requests urllib http httpx socket", "a run has no network, so fetch the data first and read it as a file"},
	{"subprocess multiprocessing threading concurrent", "a run is one program, so do the work in a plain loop"},
	{"duckdb sqlite3 dask", "read the file with pandas, which needs little memory here at any size"},
}

var forNames = []alternative{
	{"plot plotting hist boxplot", noCharts},
	{"sample random", noChance},
	{"to_markdown to_html to_latex style", "print a table with to_string()"},
	{"to_excel ExcelWriter to_parquet to_pickle to_feather", "write the table with to_csv() or to_json()"},
	{"linalg", fitByHand},
	{"display", "use print()"},
}

// ForModule says what to do without a module that is not supported, or returns "".
func ForModule(name string) string {
	top, _, _ := strings.Cut(name, ".")
	return find(forModules, top)
}

// ForName says what to do without an attribute that is not supported, or returns "".
func ForName(name string) string { return find(forNames, name) }

func find(alternatives []alternative, name string) string {
	for _, a := range alternatives {
		if slices.Contains(strings.Fields(a.names), name) {
			return a.hint
		}
	}
	return ""
}
