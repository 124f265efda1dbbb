package datetime

import "github.com/skilleffect/skilleffect/internal/vm"

// SortKey implements vm.SortKeyer.
func (d delta) SortKey() (int, vm.Value) { return 0, vm.Int(d) }

// SortKey implements vm.SortKeyer. Dates, naive times and aware times are three kinds.
func (m moment) SortKey() (int, vm.Value) {
	switch {
	case m.dateOnly:
		return 1, vm.Int(m.wall)
	case m.aware:
		return 2, vm.Int(m.wall - delta(m.zone))
	}
	return 3, vm.Int(m.wall)
}
