package replay

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// Each list has a space or a newline on both sides of every name.
func listed(list, name string) bool {
	for at := 0; name != ""; at++ {
		i := strings.Index(list[at:], name)
		if i < 0 {
			break
		}
		if at += i; list[at-1] <= ' ' && list[at+len(name)] <= ' ' {
			return true
		}
	}
	return false
}

// observers are functions and methods that change nothing, whichever audited module or class
// has them. Files do not count: a replay writes none, and an open one is not plain data.
// A name that is missing only costs time.
const observers = `
DataFrame Series Categorical DateOffset Grouper NamedAgg Timedelta Timestamp Period LazyFrame NaT nan inf pi newaxis
Boolean Date Datetime Float32 Float64 Int32 Int64 String Utf8 float32 float64 int32 int64 uint8 bool_ number
DictReader reader path basename dirname exists getsize isdir isfile splitext listdir glob rglob iterdir is_dir is_file stat
read_csv read_table read_excel read_json read_parquet scan_csv scan_parquet json_normalize read_text read_bytes
to_csv to_json write_csv sink_csv write_text
open read readline readlines write writelines writer DictWriter writeheader writerow writerows load dump
abs absolute agg aggregate alias all allclose any apply arange argmax argmin argsort argwhere arg_max arg_min around array
array_equal asarray assign astype autocorr average between bfill bincount bottom_k capitalize cast casefold cat ceil center
clip clone coalesce col collect collect_schema column_stack combine_first concat concat_str concatenate contains copy
corr corrcoef corrwith count count_nonzero cov crosstab cum_sum cumcount cummax cummin cumprod cumsum cut
date date_range day day_name decode describe diff difference digitize div divide dot drop drop_duplicates drop_nulls
droplevel dropna duplicated elements encode ends_with endswith eq equals ewm exclude exp expanding explode extract
ffill fill_nan fill_null fillna filter find findall first flatnonzero flatten floor format fromisoformat fullmatch
ge get get_column get_dummies get_group get_level_values group_by groupby gt head histogram hour hstack
idxmax idxmin index info interpolate intersection is_between is_in is_not_null is_null isalpha isclose isdigit isdisjoint
isfinite isin isna isnan isnull isoformat issubset issuperset item items iter_rows iterrows itertuples join keys kurt kurtosis
last lazy le len limit linspace lit ljust log log10 log1p log2 lower lstrip lt map map_elements mask match max maximum
mean median melt merge min minimum mode month month_name most_common mul multiply
n_unique nanmax nanmean nanmedian nanmin nanpercentile nanstd nansum ne ngroup nlargest nonzero normalize notna notnull
nsmallest nth null_count nunique ones otherwise over pct_change percentile pipe pivot pivot_table polyfit pow prod ptp
qcut quantile query rank ravel reindex rename rename_axis replace resample reset_index reshape rjust rolling round row rows
rsplit rstrip select select_dtypes sem set_axis set_index shift size skew slice sort_by sort_index sort_values split splitlines
sqrt square squeeze stack starts_with startswith std strftime strip strptime sub sum swaplevel tail then title
to_datetime to_df to_dict to_dicts to_frame to_list to_numeric to_numpy to_period to_series to_string to_timedelta
to_timestamp toarray tocsr todense tolist top_k total_seconds transform transpose union unique unpivot unstack upper
value_counts values var vstack weekday when where with_columns with_row_index xs year zeros zfill
Counter Decimal deepcopy pformat pprint read_ndjson scan_ndjson dumps loads Path fmean stdev pstdev variance quantiles search
pearsonr spearmanr ttest_ind ttest_rel ttest_1samp chi2_contingency f_oneway linregress mannwhitneyu zscore
`

// mutators are methods that change their object, for telling one that is passed as a value from a column.
const mutators = `
add append appendleft clear close discard eval extend extendleft fill flush insert move_to_end partition pop popitem popleft put
remove reset_dimensions resize reverse rotate seek send setdefault sort subtract
heapify heappop heappush heappushpop heapreplace fill_diagonal shuffle
`

// fillers change their own object and nothing that it holds or is given.
const fillers = " add append extend insert sort update "

func isMutator(name string) bool {
	return listed(mutators, name) || strings.HasPrefix(name, "__") || strings.HasPrefix(name, "set_") || strings.HasPrefix(name, "insort") ||
		strings.HasSuffix(name, "update") || strings.HasSuffix(name, "_unique") && name != "is_unique" || strings.HasSuffix(name, "_in_place")
}

const mutatingKeywords = " copy inplace out overwrite_input "

// builtins change nothing that is plain data.
const builtins = `
abs all any ascii bin bool bytes callable chr dict divmod enumerate filter float format frozenset hasattr hex int isinstance iter
len list map max min next oct open ord pow print range repr reversed round set slice sorted str sum tuple type zip
`

// reflective builtins reach variables or methods by a name that the text does not show.
const reflective = " delattr dir eval exec getattr globals locals setattr vars "

// stateless packages have no setting that one statement could change for another.
const stateless = `
Bio anndata bisect collections dataclasses datetime flowio functools glob gzip h5py hashlib heapq itertools json math
copy html io openpyxl pathlib pprint re scipy statistics string textwrap typing zarr __future__
`

// calm packages are stateless, and their functions change no argument either.
const calm = " collections datetime glob itertools math pathlib re statistics string typing __future__ "

// settable packages have settings, which no observer of theirs changes.
const settable = " csv decimal numpy operator os pandas polars "

func importedModule(alias *syntax.Alias) variable {
	switch top, _, _ := strings.Cut(alias.Name, "."); {
	case listed(stateless, top):
		return variable{kind: constant}
	case listed(settable, top):
		return variable{kind: module}
	}
	return variable{kind: unknown}
}

func importedMember(from, name string) variable {
	switch top, _, _ := strings.Cut(from, "."); {
	case listed(calm, top), listed(observers, name) && (listed(stateless, top) || listed(settable, top)),
		from == "operator" && name == "itemgetter", from == "scipy" && name == "stats":
		return variable{kind: constant}
	case listed(stateless, top):
		return variable{kind: function, code: &summary{impure: true}}
	}
	return variable{kind: unknown}
}
