package report

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMissIsStatedInEveryForm(t *testing.T) {
	r := Report{Experiment: "trial", Findings: []Finding{{"Ratio", "3", "1.79", "20", true}}, Measurements: []int{3}}
	r.Row("Task", "Seconds", "Direct")
	r.Row("sum", 0.123456, math.NaN())
	r.Chart = Chart{Labels: []string{"a < b", "c"}, Log: true, Series: []Series{{Name: "Ours", Values: []float64{2, 0}}, {Name: "Absent"}}}
	r.Chart.Level("Paper", 1.79)
	dir, printed := t.TempDir(), &strings.Builder{}
	if err := r.Save(dir, printed); err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		return string(text)
	}
	if page := read("trial.md"); page != printed.String() || !strings.Contains(page, "| 20: **missed** |") || !strings.Contains(page, "| sum | 0.123 | - |") {
		t.Errorf("the page is %s", page)
	}
	var again Report
	if err := json.Unmarshal([]byte(read("trial.json")), &again); err != nil || again.Findings[0] != r.Findings[0] {
		t.Errorf("got %+v, %v", again, err)
	}
	if image := read("trial.svg"); !strings.Contains(image, ">Paper<") || !strings.Contains(image, "a &lt; b") || strings.Contains(image, "Absent") {
		t.Errorf("the plot is %s", image)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := Median([]float64{9, 1, 2}), Median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 || !math.IsNaN(Median(nil)) {
		t.Errorf("got %v and %v", odd, even)
	}
}
