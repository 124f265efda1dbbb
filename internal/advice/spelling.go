// Package advice words the hints that tell a program's author what to write
// instead. A hint never changes an outcome.
package advice

// Nearest returns the index of the candidate that name most likely misspells, or -1.
func Nearest(name string, candidates []string) int {
	const longest = 64
	wanted := []rune(name)
	best, least := -1, len(wanted)/3+1
	for i, candidate := range candidates {
		if len(wanted) > longest || len(candidate) > 4*longest {
			continue
		}
		if d := distance(wanted, []rune(candidate)); d < least {
			best, least = i, d
		}
	}
	return best
}

// distance counts the characters to insert, delete or replace to turn x into y.
func distance(x, y []rune) int {
	row := make([]int, len(y)+1)
	for j := range row {
		row[j] = j
	}
	for i := range x {
		diagonal := row[0]
		row[0]++
		for j := range y {
			if x[i] != y[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(y)]
}
