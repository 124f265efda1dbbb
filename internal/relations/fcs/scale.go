package fcs

import (
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// scale is what as_array does to one channel.
type scale struct {
	channel                                  int64
	timestep, decades, logZero, extent, gain float64
}

func (s *scale) apply(x float64) float64 {
	x *= s.timestep
	if s.decades > 0 {
		x = libm.Pow(10, s.decades*x/s.extent) * s.logZero
	}
	if s.gain != 1 && s.gain != 0 {
		x /= s.gain
	}
	return x
}

// scales looks at text and channels as they are now, since a program may correct them.
func (d *flowData) scales(t *vm.Thread) map[int64]*scale {
	scales := map[int64]*scale{}
	timestep, timeIndex := 1.0, d.attributes["time_index"]
	if value := d.text.Get(t, vm.Str("timestep")); value != nil && timeIndex != vm.None {
		failed := t.Try(func() { timestep = vm.ToFloat(t, vm.Call(t, vm.FloatType, value)) })
		if failed != nil && !failed.Class.Is(vm.ValueError) {
			t.Throw(failed)
		} else if failed != nil && pystr.Strip(vm.ToStr(t, value), pystr.Left) != "" {
			t.Raise(vm.ValueError, "Timestep value should be a float value but found the value '%s'", vm.ToStr(t, value))
		}
		if d.channels.Get(t, vm.Binary(t, vm.Add, timeIndex, vm.Int(1))) == nil {
			t.Abstain("as_array() is not supported once the time channel has been removed")
		}
	}
	for key, channel := range d.channels.All() {
		amplifier := vm.Unpack(t, field(t, channel, "pne"), 2)
		s := scale{
			channel: int64(vm.ToIndex(t, key)) - 1, timestep: 1, decades: vm.ToFloat(t, amplifier[0]), logZero: vm.ToFloat(t, amplifier[1]),
			extent: vm.ToFloat(t, field(t, channel, "pnr")), gain: vm.ToFloat(t, field(t, channel, "png")),
		}
		if timeIndex == vm.Int(s.channel) {
			s.timestep = timestep
		}
		if s.timestep == 1 && !(s.decades > 0) && (s.gain == 1 || s.gain == 0) {
			continue
		}
		if s.channel < 0 || s.channel >= d.channelCount {
			d.damaged(t, "a channel's number is outside 1 to $PAR")
		}
		scales[s.channel] = &s
	}
	return scales
}

func (d *flowData) asArray(t *vm.Thread, a vm.Args) vm.Value {
	width := d.channelCount
	if width < 1 || d.events == nil && width == 1 {
		t.Abstain("as_array() of a file with no channels or no events is not supported")
	}
	count := int64(1) // numpy makes one NaN of None
	if d.events != nil {
		count = d.events.count
	}
	if count%width != 0 {
		t.Raise(vm.ValueError, "cannot reshape array of size %d into shape (%d)", count, width)
	}
	if d.list != nil {
		d.mustBeUnchanged(t)
	}
	var scales map[int64]*scale
	if vm.Truth(t, a.Or(0, vm.True)) {
		scales = d.scales(t)
	}
	values := d.events.stored(t, numpy.Float64, func(values []float64, start, step int64) {
		// The channels come round again after width values, whatever the step.
		for first := range min(width, int64(len(values))) {
			if s := scales[(start+first*step)%width]; s != nil {
				for i := first; i < int64(len(values)); i += width {
					values[i] = s.apply(values[i])
				}
			}
		}
	})
	return numpy.NewWritable(values, count/width, width)
}

// mustBeUnchanged abstains if the program has edited the list of events.
func (d *flowData) mustBeUnchanged(t *vm.Thread) {
	same := int64(d.list.Len()) == d.events.count
	for i := 0; same && i < d.list.Len(); i++ {
		t.Tick()
		same = vm.Equal(t, d.list.At(t, i), d.events.at(t, int64(i)))
	}
	if !same {
		t.AbstainHint("change the array that as_array() returns", "as_array() after a change to events is not supported")
	}
}
