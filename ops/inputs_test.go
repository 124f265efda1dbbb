package ops

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// A meter is a proxy that counts the bytes read from a store's inputs.
type meter struct {
	bytes atomic.Int64
	// refused, if set, is the start of a Range that is answered with an error.
	refused atomic.Pointer[string]
}

func (m *meter) Write(p []byte) (int, error) {
	m.bytes.Add(int64(len(p)))
	return len(p), nil
}

func (m *meter) before(t *testing.T, store string) (endpoint string) {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: store})
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method != http.MethodGet || !strings.Contains(r.Request.URL.Path, "/inputs/") {
			return nil
		}
		if refused := m.refused.Load(); refused != nil && strings.HasPrefix(r.Request.Header.Get("Range"), *refused) {
			r.StatusCode = http.StatusForbidden
		}
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(r.Body, m), r.Body}
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

// fcsFile has one channel of float32, in which every value is 2 but the last, which is 0.5.
func fcsFile(events int) string {
	const textStart, dataStart = 64, 512
	dataEnd := dataStart + 4*events - 1
	text := fmt.Sprintf("/$BEGINANALYSIS/0/$ENDANALYSIS/0/$BEGINSTEXT/0/$ENDSTEXT/0/$BEGINDATA/%d/$ENDDATA/%d/$BYTEORD/1,2,3,4/$DATATYPE/F/"+
		"$MODE/L/$NEXTDATA/0/$PAR/1/$TOT/%d/$P1B/32/$P1E/0,0/$P1N/FSC-A/$P1R/1024/", dataStart, dataEnd, events)
	header := fmt.Sprintf("FCS3.1    %8d%8d%8d%8d%8d%8d", textStart, textStart+len(text)-1, dataStart, dataEnd, 0, 0)
	return fmt.Sprintf("%-*s%-*s", textStart, header, dataStart-textStart, text) + strings.Repeat("\x00\x00\x00\x40", events-1) + "\x00\x00\x00\x3f"
}

func TestAJobFetchesWhatItReads(t *testing.T) {
	const events = 12 << 20
	m := &meter{}
	door := start(t, with(s3Keys, "SKILLEFFECT_STORE=s3://fleet?endpoint="+m.before(t, startMinIO(t, nil))), "serve").client()
	file := fcsFile(events)
	read := func(program, stdout string) (fetched int) {
		t.Helper()
		verdict := run(t, door, "import flowio\nimport numpy as np\ndata = flowio.FlowData('a.fcs')\n"+program, "a.fcs", file)
		if wantOutput(t, verdict, stdout); len(verdict.Report.Attempts) > 1 || int(verdict.Report.Bound) >= len(file) {
			t.Errorf("the job met its limit, or the file is too small to show that: %+v", verdict.Report)
		}
		fetched = int(m.bytes.Swap(0))
		t.Logf("%s fetched %d of %d bytes", program, fetched, len(file))
		return fetched
	}
	if fetched := read("print(data.text['p1n'], data.events[-1])", "FSC-A 0.5\n"); fetched > len(file)/25 {
		t.Error("too much was fetched for the metadata")
	}

	// Python would have read these bytes, so the program must not see an error in their place.
	m.refused.Store(new(fmt.Sprintf("bytes=%d-", 2*events)))
	verdict := run(t, door, fmt.Sprintf("import flowio\ntry:\n    print(flowio.FlowData('a.fcs').events[%d])\nexcept Exception:\n    print('none')", events/2), "a.fcs", file)
	if report := verdict.Report; report.Outcome != "failed" || !strings.Contains(report.Diagnostics[0].Cause, "read the input a.fcs") {
		t.Errorf("with the store failing, got %q and %+v", verdict.Stdout, report)
	}
	m.refused.Store(nil)
	m.bytes.Store(0)

	const scan = "print(data.as_array()[:, 0].sum())"
	sum := fmt.Sprintf("%d.5\n", 2*(events-1))
	if fetched := read(scan, sum); fetched < len(file)*9/10 || fetched > len(file)*21/20 {
		t.Error("a scan must fetch the rest once")
	}
	if fetched := read(scan, sum); fetched > len(file)/25 {
		t.Error("a second scan must use the cache")
	}
}
