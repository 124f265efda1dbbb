package pandas

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// The public attributes that pandas has, audited or not. They hide a column of
// the same name, and any other name is known to raise.
const (
	tableAttributes = " T abs add add_prefix add_suffix agg aggregate align all any apply asfreq asof astype at at_time attrs axes " +
		"between_time bfill clip combine combine_first compare convert_dtypes copy corr count cov cummax cummin cumprod " +
		"cumsum describe diff div divide dot drop drop_duplicates droplevel dropna dtypes duplicated empty eq equals " +
		"ewm expanding explode ffill fillna filter first_valid_index flags floordiv from_arrow ge get groupby gt head " +
		"hist iat idxmax idxmin iloc index infer_objects info interpolate isin isna isnull items keys kurt kurtosis " +
		"last_valid_index le loc lt map mask max mean median memory_usage min mod mode mul multiply ndim ne nlargest " +
		"notna notnull nsmallest nunique pct_change pipe plot pop pow prod product quantile radd rank rdiv reindex " +
		"reindex_like rename rename_axis reorder_levels replace resample reset_index rfloordiv rmod rmul rolling round " +
		"rpow rsub rtruediv sample sem set_axis set_flags shape shift size skew sort_index sort_values sparse squeeze " +
		"std sub subtract sum swaplevel tail take to_clipboard to_csv to_dict to_excel to_hdf to_json to_latex " +
		"to_markdown to_numpy to_period to_pickle to_sql to_string to_timestamp to_xarray transform transpose truediv " +
		"truncate tz_convert tz_localize unstack update value_counts values var where xs "
	seriesAttributes = " argmax argmin argsort array autocorr between case_when cat divmod dt dtype factorize hasnans " +
		"is_monotonic_decreasing is_monotonic_increasing is_unique item list name nbytes rdivmod repeat searchsorted " +
		"str struct to_frame to_list tolist unique "
	frameAttributes = " assign boxplot columns corrwith eval from_dict from_records insert isetitem iterrows itertuples join melt " +
		"merge pivot pivot_table query select_dtypes set_index stack style to_feather to_html to_iceberg to_orc " +
		"to_parquet to_records to_stata to_xml "
	groupByAttributes = " agg aggregate all any apply as_index bfill boxplot corr corrwith count cov cumcount cummax cummin cumprod " +
		"cumsum describe diff dropna ewm exclusions expanding ffill filter first get_group group_keys groups head hist " +
		"idxmax idxmin indices keys kurt last level max mean median min ndim ngroup ngroups nth nunique obj observed " +
		"ohlc pct_change pipe plot prod quantile rank resample rolling sample sem shift size skew sort std sum tail " +
		"take transform value_counts var "
)

func reserved(name string, lists ...string) bool {
	for _, list := range lists {
		if strings.Contains(list, " "+name+" ") {
			return true
		}
	}
	return strings.HasPrefix(name, "_")
}

func raiseAttribute(t *vm.Thread, self vm.Value, name, hint string) vm.Value {
	e := vm.NewException(vm.AttributeError, "'%s' object has no attribute '%s'", self.Type().Name, name)
	e.Hint = hint
	return t.Throw(e)
}

// GetAttr implements vm.AttrGetter.
func (f *DataFrame) GetAttr(t *vm.Thread, name string) vm.Value {
	if reserved(name, tableAttributes, frameAttributes) {
		return nil
	}
	if f.Contains(t, vm.Str(name)) {
		return f.GetItem(t, vm.Str(name))
	}
	return raiseAttribute(t, f, name, f.Labels.hint(t, vm.Str(name)))
}

// GetAttr implements vm.AttrGetter.
func (s *Series) GetAttr(t *vm.Thread, name string) vm.Value {
	if reserved(name, tableAttributes, seriesAttributes) {
		return nil
	}
	if s.Contains(t, vm.Str(name)) {
		return s.GetItem(t, vm.Str(name))
	}
	return raiseAttribute(t, s, name, "")
}

// SetAttr implements vm.AttrSetter.
func (f *DataFrame) SetAttr(t *vm.Thread, name string, value vm.Value) bool {
	switch {
	case name == "index":
		f.Index = relabelled(t, f.Index, value)
	case name == "columns":
		labels := labelsOf(t, asIndex(t, value))
		requireAxisLength(t, int64(len(f.Columns)), int64(len(labels.Values)))
		f.Labels = labels
	case reserved(name, tableAttributes, frameAttributes) || f.Labels.find(t, vm.Str(name)) < 0:
		return false
	default:
		f.SetItem(t, vm.Str(name), value)
	}
	return true
}

// SetAttr implements vm.AttrSetter.
func (s *Series) SetAttr(t *vm.Thread, name string, value vm.Value) bool {
	switch {
	case name == "index":
		s.Index = relabelled(t, s.load(t).Index, value)
	case name == "name" && isScalar(value):
		s.Name = value
	default:
		return false
	}
	return true
}

// SetAttr implements vm.AttrSetter.
func (ix *Index) SetAttr(t *vm.Thread, name string, value vm.Value) bool {
	names := []vm.Value{value}
	if name == "names" && isList(value) {
		names = vm.Collect(t, value)
	} else if name != "name" {
		return false
	}
	if len(names) != len(ix.Levels) || !all(names, isScalar) || ix.rename == nil {
		return false
	}
	ix.rename(names)
	ix.Names, ix.labels = names, nil
	return true
}

// relabelled is the rows of ix with the labels that a program assigns.
func relabelled(t *vm.Thread, ix *Index, labels vm.Value) *Index {
	given := asIndex(t, labels)
	requireAxisLength(t, count(t, ix.Rows), count(t, given.Rows))
	return given.moved(ix.Rows)
}

func requireAxisLength(t *vm.Thread, want, got int64) {
	if want != got {
		t.Raise(vm.ValueError, "Length mismatch: Expected axis has %d elements, new values have %d elements", want, got)
	}
}
