package fcs

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/formats/fcs"
	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	// requiredHeader bytes reach into the last offset that a HEADER must have.
	requiredHeader = 35
	wholeHeader    = 58
	// largestInHeader is the greatest offset that fits in the HEADER, which otherwise has 0.
	largestInHeader = 99_999_999
	// maxNumber keeps sums of offsets from overflowing.
	maxNumber = 1 << 60
)

type options struct {
	ignoreOffsetError, ignoreDiscrepancy, useHeaderOffsets, onlyText bool
	// chosen says that the program gave the data set's offset.
	chosen       bool
	offset       int64
	nullChannels vm.Value
}

// flowData is a FlowData. Its checks come in FlowIO's order, so that a file with two faults raises the same one.
type flowData struct {
	*file
	options
	attributes             map[string]vm.Value
	header, text, channels *vm.Dict
	channelCount           int64
	// events is nil where FlowIO has None, and list is made on first use if their widths differ.
	events *events
	list   *vm.List
}

func (*flowData) Type() *vm.Type { return flowDataType }

func (d *flowData) Repr(*vm.Thread) string { return "FlowData(" + d.name + ")" }

func open(t *vm.Thread, f *file, o options) *flowData {
	d := &flowData{file: f, options: o}
	version := d.readHeader(t)
	d.text = d.readText(t, "TEXT", d.number(t, field(t, d.header, "text_start")), d.number(t, field(t, d.header, "text_stop")))
	if d.numberOr(t, "nextdata", vm.Int(0)) != 0 && !o.chosen {
		d.refuse(t, multipleDataSetsError, "%s contains multiple data sets, use read_multiple_data_sets function", d.name)
	}
	d.channelCount = d.keyword(t, "par")
	d.attributes = map[string]vm.Value{
		"name": vm.Str(d.name), "file_size": vm.Int(d.size), "header": d.header, "version": version, "text": d.text,
		"channel_count": vm.Int(d.channelCount), "event_count": vm.Int(d.keyword(t, "tot")), "data_type": field(t, d.text, "datatype"),
		"analysis": d.readAnalysis(t), "null_channels": o.nullChannels,
	}
	start, stop := d.locateData(t, version)
	d.label(t, d.readChannels(t))
	if !o.onlyText {
		d.events = d.describeData(t, o.offset+start, stop-start+1)
	}
	d.witness.Counts[setsCount]++
	d.loan.Close(t)
	return d
}

func field(t *vm.Thread, d vm.Value, key string) vm.Value { return vm.GetItem(t, d, vm.Str(key)) }

func (d *flowData) word(t *vm.Thread, key string) string { return vm.ToStr(t, field(t, d.text, key)) }

// number is int(v).
func (d *flowData) number(t *vm.Thread, v vm.Value) int64 {
	n, ok := vm.Call(t, vm.IntType, v).(vm.Int)
	if !ok || n > maxNumber || n < -maxNumber {
		d.damaged(t, "a count or an offset is out of range")
	}
	return int64(n)
}

func (d *flowData) keyword(t *vm.Thread, key string) int64 { return d.number(t, field(t, d.text, key)) }

func (d *flowData) numberOr(t *vm.Thread, key string, fallback vm.Value) int64 {
	return d.number(t, d.valueOr(t, key, fallback))
}

func (d *flowData) valueOr(t *vm.Thread, key string, fallback vm.Value) vm.Value {
	if v := d.text.Get(t, vm.Str(key)); v != nil {
		return v
	}
	return fallback
}

func (d *flowData) readHeader(t *vm.Thread) (version vm.Str) {
	raw := d.metadata(t, d.offset, d.offset+wholeHeader)
	part := func(start, end int) string { return raw[min(start, len(raw)):min(end, len(raw))] }
	decoded, _ := codec.Must(t, codec.UTF8, "strict").Decode(t, part(3, 6), true)
	d.header = new(vm.Dict)
	d.header.Set(t, vm.Str("version"), vm.Str(decoded))
	for i, key := range []string{"text_start", "text_stop", "data_start", "data_stop", "analysis_start", "analysis_stop"} {
		var offset vm.Value = vm.Int(-1)
		e := t.Try(func() { offset = vm.Call(t, vm.IntType, vm.Bytes(part(10+8*i, 18+8*i))) })
		if e != nil && !strings.HasPrefix(key, "analysis") {
			e.Hint = d.loan.Name + " does not start with an FCS HEADER"
			t.Throw(e)
		}
		d.header.Set(t, vm.Str(key), offset)
	}
	return vm.Str(decoded)
}

// readText reads the segment from start to stop, both included.
func (d *flowData) readText(t *vm.Thread, name string, start, stop int64) *vm.Dict {
	d.mustHold(t, name, d.offset+start, stop-start+1)
	segment := d.metadata(t, d.offset+start, d.offset+stop+1)
	if !utf8.ValidString(segment) {
		segment, _ = codec.Must(t, codec.Latin1, "strict").Decode(t, segment, true)
	}
	t.Reserve(mem.Bytes(len(segment)))
	pairs, err := fcs.Pairs(segment, pystr.Lower)
	if err != nil {
		d.damaged(t, err.Error())
	}
	keywords := new(vm.Dict)
	for key, value := range pairs {
		t.Reserve(mem.Bytes(len(key) + len(value)))
		t.Tick()
		keywords.Set(t, vm.Str(key), vm.Str(value))
	}
	return keywords
}

func (d *flowData) readAnalysis(t *vm.Thread) *vm.Dict {
	start := d.numberOr(t, "beginanalysis", field(t, d.header, "analysis_start"))
	stop := d.numberOr(t, "endanalysis", field(t, d.header, "analysis_stop"))
	if start == stop {
		return new(vm.Dict)
	}
	return d.readText(t, "ANALYSIS", start, stop)
}

func (d *flowData) locateData(t *vm.Thread, version vm.Str) (start, stop int64) {
	inHeader := [2]int64{d.number(t, field(t, d.header, "data_start")), d.number(t, field(t, d.header, "data_stop"))}
	used := inHeader
	if version != "2.0" && !d.useHeaderOffsets {
		used = [2]int64{d.keyword(t, "begindata"), d.keyword(t, "enddata")}
	}
	for i, edge := range []string{"start", "end"} {
		if used[i] != inHeader[i] && !d.ignoreDiscrepancy && (inHeader[i] != 0 || used[1] <= largestInHeader) {
			d.refuse(t, discrepancyError, "%s has a discrepancy in the DATA %s byte location: %d (HEADER) vs %d (TEXT)", d.name, edge, inHeader[i], used[i])
		}
	}
	if used[1] > d.size {
		d.refuse(t, parsingError, "FCS file indicates data section greater than file size")
	}
	return used[0], used[1]
}

func channelKey(number int64, letter string) string {
	return "p" + strconv.FormatInt(number, 10) + letter
}

// readChannels fills in channels, and returns them by number.
func (d *flowData) readChannels(t *vm.Thread) map[int64]*vm.Dict {
	d.channels = new(vm.Dict)
	byNumber := map[int64]*vm.Dict{}
	for key := range d.text.All() {
		// The $ of FlowIO's pattern also matches before a final newline.
		name := strings.TrimSuffix(string(key.(vm.Str)), "\n")
		if len(name) < 3 || name[0] != 'p' || name[len(name)-1] != 'n' || !pystr.IsDecimal(name[1:len(name)-1]) {
			continue
		}
		t.Reserve(mem.KiB)
		number, channel := d.number(t, vm.Str(name[1:len(name)-1])), new(vm.Dict)
		channel.Set(t, vm.Str("pnn"), field(t, d.text, name))
		byNumber[number] = channel
		d.channels.Set(t, vm.Int(number), channel)
	}
	float := func(v vm.Value) vm.Value { return vm.Call(t, vm.FloatType, v) }
	for key := range d.channels.All() {
		number := int64(key.(vm.Int))
		channel, parts := byNumber[number], new(vm.List)
		channel.Set(t, vm.Str("pns"), d.valueOr(t, channelKey(number, "s"), vm.Str("")))
		for part := range strings.SplitSeq(vm.ToStr(t, d.valueOr(t, channelKey(number, "e"), vm.Str("0,0"))), ",") {
			parts.Append(t, float(vm.Str(part)))
		}
		amplifier := vm.Tuple(slices.Clone(vm.Unpack(t, parts, 2)))
		if amplifier[1] == vm.Float(0) && amplifier[0] != vm.Float(0) {
			amplifier[1] = vm.Float(1)
		}
		channel.Set(t, vm.Str("pne"), amplifier)
		channel.Set(t, vm.Str("png"), float(d.valueOr(t, channelKey(number, "g"), vm.Float(1))))
		channel.Set(t, vm.Str("pnr"), float(field(t, d.text, channelKey(number, "r"))))
	}
	return byNumber
}

// label lists the channels' labels and sorts them into kinds.
func (d *flowData) label(t *vm.Thread, channels map[int64]*vm.Dict) {
	var names, stains, ranges, fluorescence, scatter []vm.Value
	timeIndex := vm.None
	for _, number := range slices.Sorted(maps.Keys(channels)) {
		channel, index := channels[number], vm.Int(number-1)
		name := field(t, channel, "pnn")
		names, stains, ranges = append(names, name), append(stains, field(t, channel, "pns")), append(ranges, field(t, channel, "pnr"))
		switch lower := pystr.Lower(vm.ToStr(t, name)); {
		case vm.Contains(t, d.nullChannels, name):
		case strings.HasPrefix(lower, "fsc-") || strings.HasPrefix(lower, "ssc-"):
			scatter = append(scatter, index)
		case !strings.HasPrefix(lower, "time"):
			fluorescence = append(fluorescence, index)
		case lower == "time":
			timeIndex = index
			channel.Set(t, vm.Str("png"), vm.Float(1))
		}
	}
	maps.Copy(d.attributes, map[string]vm.Value{
		"channels": d.channels, "pnn_labels": vm.NewList(names...), "pns_labels": vm.NewList(stains...), "pnr_values": vm.NewList(ranges...),
		"fluoro_indices": vm.NewList(fluorescence...), "scatter_indices": vm.NewList(scatter...), "time_index": timeIndex,
	})
}
