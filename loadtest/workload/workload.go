// Package workload makes the seeded inputs and the programs of the experiments.
// It works out each program's answer while it writes the input, with no code of
// the product's, and keeps it in memory where no job can read it.
package workload

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

//go:embed programs
var programs embed.FS

// answers holds, for each program of a family, the value whose JSON it prints.
type answers map[string]any

// Family is one kind of input, with four programs that load it whole.
type Family struct {
	Name  string
	input string
	write func(path string, random *rand.Rand, scale float64) (answers, error)
}

// Families lists the paper's six. Their inputs and programs are our own.
func Families() []Family {
	return []Family{
		CSV,
		{"fasta", "reads.fasta", writeReads},
		{"fcs", "panel.fcs", writePanel},
		{"zarr", "cube.zarr", writeCube},
		{"xlsx", "ledger.xlsx", writeLedger},
		{"topk", "audit.jsonl", writeAudit},
	}
}

// CSV is the family of pandas programs over a table of orders.
var CSV = Family{"csv", "orders.csv", writeOrders}

// Task is a program and the directory to run it in.
type Task struct {
	Name, Family string
	// Dir holds Input, and nothing else.
	Dir, Input string
	// Program is the path of a file that holds Source.
	Program, Source string

	answer any
}

// Make writes the families' inputs and programs below dir, in place of any earlier
// ones. At scale 1, Python needs several hundred MiB for each task.
func Make(dir string, seed uint64, scale float64, families ...Family) (tasks []Task, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	for _, family := range families {
		made, err := family.make(dir, seed, scale)
		if err != nil {
			return nil, fmt.Errorf("write the %s workload: %w", family.Name, err)
		}
		tasks = append(tasks, made...)
	}
	return tasks, nil
}

func (f Family) make(root string, seed uint64, scale float64) (tasks []Task, err error) {
	dir := filepath.Join(root, f.Name)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return nil, err
	}
	found, err := f.write(filepath.Join(dir, f.input), rand.New(rand.NewPCG(seed, 0)), scale)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		task := Task{Name: f.Name + "-" + name, Family: f.Name, Dir: dir, Input: f.input}
		source, err := programs.ReadFile("programs/" + f.Name + "_" + name + ".py")
		if err != nil {
			return nil, err
		}
		task.Program, task.Source = filepath.Join(root, task.Name+".py"), string(source)
		encoded, err := json.Marshal(found[name])
		if err := errors.Join(err, json.Unmarshal(encoded, &task.answer), os.WriteFile(task.Program, source, 0o644)); err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

// Verify fails unless stdout is the task's answer, with floats within 1e-9.
func (t Task) Verify(stdout []byte) error {
	var got any
	if err := json.Unmarshal(stdout, &got); err != nil {
		return fmt.Errorf("%s printed %.200q: %w", t.Name, stdout, err)
	}
	if difference := cmp.Diff(t.answer, got, cmpopts.EquateApprox(1e-9, 0)); difference != "" {
		return fmt.Errorf("%s is wrong (-want +got):\n%s", t.Name, difference)
	}
	return nil
}

// scaled is a count at a scale, with enough left for every program to have an answer.
func scaled(count int, scale float64) int { return max(int(float64(count)*scale), 200) }

// create writes a file through a buffer, whose first error it reports.
func create(path string, fill func(io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	fill(buffered)
	return errors.Join(buffered.Flush(), file.Sync(), file.Close())
}

func pick(random *rand.Rand, from ...string) string { return from[random.IntN(len(from))] }

// largest returns the k items with the largest keys. Equal ones keep their order, as in Python.
func largest[T any](items []T, k int, key func(T) int) []T {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return key(b) - key(a) })
	return items[:min(k, len(items))]
}

// commonest returns [name, count] for the k largest counts, with equal ones in the order of names.
func commonest(names []string, counts map[string]int, k int) (pairs [][]any) {
	for _, name := range largest(names, k, func(name string) int { return counts[name] }) {
		pairs = append(pairs, []any{name, counts[name]})
	}
	return pairs
}

func money(cents int) float64 { return float64(cents) / 100 }

func amounts(cents map[string]int) map[string]float64 {
	converted := map[string]float64{}
	for name, sum := range cents {
		converted[name] = money(sum)
	}
	return converted
}
