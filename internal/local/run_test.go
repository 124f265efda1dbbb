package local

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/sandboxtest"
	"github.com/skilleffect/skilleffect/internal/worker"
)

// inDiskDir moves to an empty directory whose files can leave the page cache.
func inDiskDir(t *testing.T) {
	t.Helper()
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector's memory is not in the bound")
	}
	dir, err := os.MkdirTemp(fileio.DefaultDir(), "local")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Chdir(dir)
}

// writeColdTable writes orders.csv and evicts it. Row i has the amount i%100 and is in region i%7.
func writeColdTable(t *testing.T, rows int) {
	t.Helper()
	file, err := os.Create("orders.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	cold := fileio.NewWriter(file)
	w := bufio.NewWriterSize(cold, 1<<16)
	fmt.Fprintln(w, "id,region,amount,note")
	note := strings.Repeat("n", 150)
	for i := range rows {
		fmt.Fprintf(w, "%d,r%d,%d,%s%d\n", i, i%7, i%100, note, i)
	}
	if err := errors.Join(w.Flush(), cold.Evict()); err != nil {
		t.Fatal(err)
	}
}

// deliver takes a program through every stage. Before runs after the check, and
// tamper between the worker and the publisher.
func deliver(t *testing.T, source string, before func(), tamper func(*job.Execution)) (report job.Report, stdout string) {
	t.Helper()
	var out bytes.Buffer
	s, err := newSession(Settings{Cap: job.DefaultCap, Timeout: 5 * time.Minute, Stdout: &out, Stderr: t.Output()}, "job.py")
	if err != nil {
		t.Fatal(err)
	}
	record, err := s.check(t.Context(), &job.Proposal{Name: "job.py", Source: source})
	if err != nil {
		t.Fatal(err)
	}
	if before != nil {
		before()
	}
	runner := &worker.Runner{Host: sandboxtest.Host(t), Platform: checker.Platform()}
	report, staging := s.execute(t.Context(), func(ctx context.Context, task worker.Task) (job.Execution, *worker.Staging) {
		execution, staging := runner.Run(ctx, task)
		if tamper != nil {
			tamper(&execution)
		}
		return execution, staging
	}, record)
	defer staging.Close()
	_ = s.delivery.Deliver(t.Context(), report, staging)
	return report, out.String()
}

const readOrders = "import pandas as pd\ndf = pd.read_csv('orders.csv')\n"

func TestLargeJobsKeepTheirFirstBound(t *testing.T) {
	inDiskDir(t)
	for _, c := range []struct{ name, source, ending string }{
		{"cold scan", readOrders + "print(df.groupby('region')['amount'].sum().sum())", "7425000\n"},
		{"spill", readOrders + "print(df['note'].nunique())", "150000\n"},
		{"output", "for i in range(20000):\n    print('x' * 1000, i)", "x 19999\n"},
		{"files", "for name in ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']:\n    with open(name, 'w') as f:\n        for i in range(2500):\n            f.write('x' * 1000)\nprint('ok')", "ok\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if strings.HasPrefix(c.source, readOrders) {
				writeColdTable(t, 150_000)
			}
			limit := 16 * mem.MiB
			if c.name == "spill" { // a plan that keeps a table has more state
				limit = 28 * mem.MiB
			}
			report, stdout := deliver(t, c.source, nil, nil)
			if report.Outcome != job.Published || !strings.HasSuffix(stdout, c.ending) || len(report.Attempts) != 1 || report.Bound > limit {
				t.Errorf("%+v printed %d bytes", report, len(stdout))
			}
			t.Logf("%+v", report.Attempts)
		})
	}
}

func TestNothingOfAFaultyRunIsDelivered(t *testing.T) {
	const source = readOrders + "print(df[df['amount'] > 4].groupby('region')['amount'].sum().nlargest(2))\nopen('out.txt', 'w').write('x')\n"
	inDiskDir(t)
	writeColdTable(t, 50)
	for name, tamper := range map[string]func(*job.Execution){
		"IR":     func(e *job.Execution) { e.IRDigest = job.DigestOf(nil) },
		"event":  func(e *job.Execution) { e.Usage.LimitEvents++ },
		"scan":   func(e *job.Execution) { e.Result.Witness.Scans[0].Ranges = nil },
		"filter": func(e *job.Execution) { e.Result.Witness.Filters[0].Kept++ },
		"groups": func(e *job.Execution) { e.Result.Witness.Groups[0].SizeSum++ },
		"top-k":  func(e *job.Execution) { e.Result.Witness.TopKs[0].Length++ },
		"file":   func(e *job.Execution) { e.Result.Files[0].Digest = e.Result.Stdout.Digest },
	} {
		report, stdout := deliver(t, source, nil, tamper)
		if _, err := os.Stat("out.txt"); err == nil || stdout != "" || report.Outcome != job.Failed || report.Diagnostics[0].Code != job.CodePostcondition {
			t.Errorf("%s: %+v printed %q", name, report, stdout)
		}
	}
	report, stdout := deliver(t, source, nil, nil)
	if _, err := os.Stat("out.txt"); err != nil || stdout == "" {
		t.Errorf("untampered: %+v", report)
	}
}

func TestAChangedInputFailsTheJob(t *testing.T) {
	inDiskDir(t)
	for name, change := range map[string]func(){
		"removed":  func() { os.Remove("orders.csv") },
		"appended": func() { writeColdTable(t, 51) },
		"touched":  func() { _ = os.Chtimes("orders.csv", time.Time{}, time.Unix(1, 0)) },
	} {
		writeColdTable(t, 50)
		report, stdout := deliver(t, readOrders+"print(len(df))", change, nil)
		if stdout != "" || report.Outcome != job.Failed || report.Diagnostics[0].Code != job.CodeInputChanged {
			t.Errorf("%s: %+v printed %q", name, report, stdout)
		}
	}
}
