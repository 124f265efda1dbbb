package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/job"
)

// A trial is a job, its answer, and how its submitter behaves.
type trial struct {
	job.Ref
	proposal client.Proposal
	table    *table

	outcome job.Outcome
	// code is that of the first diagnostic, if the job ends with no output.
	code job.Code
	// outputs are by path. Standard output has none.
	outputs map[string]string

	// twice sends the proposal to two gateways at once, and again after the verdict.
	twice bool
	// cancelAfter, if set, is when both gateways are asked to cancel the job.
	cancelAfter time.Duration
	wait        time.Duration

	verdict *client.Verdict
}

// A table is an input: rows of a group and an amount.
type table struct {
	text    string
	input   client.Input
	amounts []int
}

const groups = 7

func makeTable(random *rand.Rand, rows int) *table {
	t := &table{amounts: make([]int, rows)}
	text := []byte("group,amount\n")
	for i := range t.amounts {
		t.amounts[i] = random.IntN(1_000_000)
		text = fmt.Appendf(text, "g%d,%d\n", i%groups, t.amounts[i])
	}
	t.text = string(text)
	t.input = client.Input{Path: "table.csv", Kind: client.File, Size: int64(len(text)), Identity: job.DigestOf(text)}
	return t
}

func prints(source, stdout string) *trial {
	return &trial{proposal: client.Proposal{Source: source}, outcome: job.Published, outputs: map[string]string{"": stdout}}
}

func (t *trial) reading(table *table) *trial {
	t.table, t.proposal.Inputs = table, []client.Input{table.input}
	return t
}

func arithmetic(n int) *trial {
	return prints(fmt.Sprintf("print(%d * 7 + 1)", n), fmt.Sprintln(n*7+1))
}

// spin computes for about 50 ms per million steps.
func spin(n, steps int) *trial {
	x := n
	for i := range steps {
		x = (x*31 + i) % 1_000_003
	}
	return prints(fmt.Sprintf("x = %d\nfor i in range(%d):\n    x = (x * 31 + i) %% 1000003\nprint(x)", n, steps), fmt.Sprintln(x))
}

func groupSums(n int, table *table) *trial {
	var sums [groups]int
	for i, amount := range table.amounts {
		sums[i%groups] += amount % (n + 1)
	}
	var stdout []byte
	for group, sum := range sums {
		stdout = fmt.Appendf(stdout, "g%d %d\n", group, sum)
	}
	return prints(fmt.Sprintf(`import pandas as pd
df = pd.read_csv("table.csv")
df["rest"] = df["amount"] %% %d
for group, total in df.groupby("group")["rest"].sum().items():
    print(group, total)`, n+1), string(stdout)).reading(table)
}

// sortedFile spills to scratch if the table is large.
func sortedFile(n int, table *table) *trial {
	file := []byte("amount\n")
	for _, amount := range slices.Sorted(slices.Values(table.amounts)) {
		file = fmt.Appendln(file, amount+n)
	}
	t := prints(fmt.Sprintf(`import pandas as pd
df = pd.read_csv("table.csv")
(df[["amount"]].sort_values("amount") + %d).to_csv("sorted.csv", index=False)`, n), "").reading(table)
	t.outputs["sorted.csv"] = string(file)
	return t
}

// lines would hide a full disk if the program could catch it.
func lines(n, count int) *trial {
	var text strings.Builder
	for i := range count {
		fmt.Fprintln(&text, n+i)
	}
	t := prints(fmt.Sprintf(`try:
    with open("lines.txt", "w") as out:
        for i in range(%d, %d):
            print(i)
            out.write(f"{i}\n")
except Exception:
    pass`, n, n+count), text.String())
	t.outputs["lines.txt"] = text.String()
	return t
}

// hoard outgrows its first lease, and holds half of its second.
func hoard(n int) *trial {
	const entries = 200_000
	t := spin(n, 1_000_000)
	t.proposal.Source = fmt.Sprintf("kept = {i: str(i) for i in range(%d)}\n%s\nprint(len(kept))", entries, t.proposal.Source)
	t.outputs[""] += fmt.Sprintln(entries)
	return t
}

func declined(source string, outcome job.Outcome, code job.Code) *trial {
	return &trial{proposal: client.Proposal{Source: source}, outcome: outcome, code: code}
}

const endless = "while True:\n    pass"

// makeJobs mixes jobs that end in every way. Each has its own answer, so a mix-up shows.
func makeJobs(random *rand.Rand, count int) []*trial {
	tables := make([]*table, 1+count/50)
	for i := range tables {
		tables[i] = makeTable(random, groups+random.IntN(10_000))
	}
	large := makeTable(random, 400_000)
	upTo := func(d time.Duration) time.Duration { return 1 + time.Duration(random.Int64N(int64(d))) }
	jobs := make([]*trial, count)
	for i := range jobs {
		var t *trial
		n := 1 + random.IntN(1_000_000)
		switch percent := random.IntN(100); {
		case percent < 34:
			t = arithmetic(n)
		case percent < 57:
			t = groupSums(n, tables[random.IntN(len(tables))])
		case percent < 63:
			t = sortedFile(n, tables[random.IntN(len(tables))])
		case percent < 64:
			t = sortedFile(n, large)
		case percent < 76:
			t = lines(n, 1+random.IntN(12_000))
		case percent < 84:
			t = spin(n, random.IntN(3_000_000))
		case percent < 88:
			t = hoard(n)
		case percent < 93:
			t = arithmetic(n)
			t.proposal.Source, t.outcome = t.proposal.Source+"\n{}['absent']", job.Raised
		case percent < 96:
			t = declined("import socket", job.Abstained, job.CodeUnsupported)
		case percent < 98:
			t = declined("print(", job.Rejected, job.CodeSyntax)
		case percent < 99:
			t = declined(endless, job.Failed, job.CodeTimeout)
			t.proposal.Timeout = 0.2
		default:
			t = declined(endless, job.Cancelled, job.CodeCancelled)
			t.cancelAfter = upTo(8 * time.Second)
		}
		if random.IntN(100) < 8 && t.cancelAfter == 0 {
			t.cancelAfter = upTo(500 * time.Millisecond)
		}
		t.Ref = job.Ref{Tenant: tenants[random.IntN(len(tenants))], ID: fmt.Sprint("job-", i)}
		t.twice, t.wait = random.IntN(100) < 10, time.Duration(random.IntN(2))*time.Second
		jobs[i] = t
	}
	return jobs
}
