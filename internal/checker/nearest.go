package checker

import "github.com/skilleffect/skilleffect/internal/vm"

const seeReference = "docs/reference.md lists what is supported"

func memberNames(namespace *vm.Namespace) (names []string) {
	if namespace != nil {
		for _, member := range namespace.Members() {
			names = append(names, member.Name)
		}
	}
	return names
}

// nearest is the hint for a name that is not among the supported ones.
func nearest(name string, supported []string) string {
	const longest = 64
	best, closest := "", len(name)/3+1
	for _, candidate := range supported {
		if d := distance(name[:min(len(name), longest)], candidate); d < closest && len(name) <= longest {
			best, closest = candidate, d
		}
	}
	if best == "" {
		return seeReference
	}
	return "the nearest supported name is " + best + ", and " + seeReference
}

// distance counts the bytes to insert, delete or replace to turn x into y.
func distance(x, y string) int {
	row := make([]int, len(y)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(x) {
		diagonal := row[0]
		row[0]++
		for j := range len(y) {
			if x[i] != y[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(y)]
}
