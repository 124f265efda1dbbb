package csv

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func BenchmarkScan(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	pick := func(words ...string) string { return words[r.IntN(len(words))] }
	sale := func() string {
		return fmt.Sprintf("%d,2024-03-%02d,%s,%d,%s,%.2f,", 1e7+r.IntN(1e7), 1+r.IntN(28), pick("North", "Southwest", "East"), r.IntN(500), pick("", "0.1", "0.25"), r.Float64()*900)
	}
	for _, shape := range []struct {
		name    string
		width   int
		columns []int
		row     func() string
	}{
		{"mixed", 7, []int{0, 2, 4, 5}, func() string { return sale() + pick("", "", "", "", "", "left at door", `"late, damaged"`) + "\n" }},
		{"crlf", 7, []int{0, 2, 4, 5}, func() string { return sale() + "\r\n" }},
		{"short rows", 8, []int{0, 2, 4, 5}, func() string { return sale() + pick("a", "a,b") + "\n" }},
		{"all quoted", 7, []int{0, 2, 4, 5}, func() string { return `"` + strings.ReplaceAll(sale(), ",", `","`) + "\"\n" }},
		{"quoted newlines", 7, []int{0, 6}, func() string { return sale() + "\"" + strings.Repeat("a \"\"line\"\" of text\n", r.IntN(20)) + "\"\n" }},
		{"long text", 7, []int{0, 6}, func() string { return sale() + strings.Repeat("déjà vu and so on ", r.IntN(100)) + "\n" }},
		{"wide", 601, []int{0, 302, 599}, func() string { return strings.Repeat(sale(), 100) + "\n" }},
		{"long numbers", 2, []int{0, 1}, func() string { return fmt.Sprint(1.7e12+r.Int64N(1e10), ",", r.NormFloat64(), "\n") }},
		{"tiny rows", 2, []int{0, 1}, func() string { return pick("0,1\n", "1,0\n") }},
	} {
		b.Run(shape.name, func(b *testing.B) {
			var text []byte
			for len(text) < 4<<20 {
				text = append(text, shape.row()...)
			}
			table, a := tableOf(text, shape.width), arena.New(mem.GiB)
			defer a.Close()
			guess, err := table.Sample(a, 1, never)
			b.SetBytes(int64(len(text)))
			for err == nil && b.Loop() {
				table.Adopt(guess)
				err = drive(table, column.ScanRequest{Columns: shape.columns, Threads: 1, MaxRows: 4096, Arena: a}, func(int, column.Batch) {})
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
