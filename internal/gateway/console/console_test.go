package console_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/fleet"
	"github.com/skilleffect/skilleffect/internal/fleet/fleettest"
	"github.com/skilleffect/skilleffect/internal/gateway/console"
)

const markup = `<img src=x onerror=document.title=1><script>document.title=1</script><b>bold</b>`

const revenue = `import pandas as pd

# Revenue by region, largest first
sales = pd.read_csv("sales.csv")
sales["revenue"] = sales["units"] * sales["price"]
totals = sales.groupby("region")["revenue"].sum()
totals.to_csv("totals.csv")
print(totals.sort_values(ascending=False))
`

func TestThePolicyAllowsNothingInlineOrFromElsewhere(t *testing.T) {
	response := httptest.NewRecorder()
	console.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, console.Path, nil))
	policy := response.Header().Get("Content-Security-Policy")
	if response.Code != http.StatusOK || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || strings.ContainsAny(policy, ":*") {
		t.Errorf("got %d with %q", response.Code, policy)
	}
}

func seed(t *testing.T, c *client.Client) {
	sales := "region,units,price\nnorth,3,12.5\nsouth,1,8.0\nnorth,2,21.0\neast,7,6.75\n"
	input, err := client.Describe("sales.csv", strings.NewReader(sales))
	must(t, err)
	must(t, c.Upload(t.Context(), input, strings.NewReader(sales)))
	for _, j := range []struct{ id, source string }{
		{"fetch", "import socket\nprint(socket.gethostname())\n"},
		{"mean", "values = []\nprint(sum(values) / len(values))\n"},
		{"typo", "for x in range(3)\n    print(x)\n"},
		{"download", "import socket\n"},
		{"plot", "import pandas as pd\r\n\r\nsales = pd.read_csv(\"sales.csv\")\r\nif len(sales) > 0:\r\n    sales.plot(x=\"region\", y=\"units\")\r\n"},
		{"revenue", revenue},
	} {
		_, err := c.Submit(t.Context(), j.id, client.Proposal{Name: j.id + ".py", Source: j.source, Inputs: []client.Input{input}}, time.Minute)
		must(t, err)
	}
}

func TestTheConsoleInABrowser(t *testing.T) {
	chromium := findChromium(t)
	slog.SetLogLoggerLevel(slog.LevelWarn)
	server := fleettest.Start(t, fleettest.Settings(t), fleet.All)
	operator := client.New(server, fleettest.Operator)
	seed(t, operator)
	b := launch(t, chromium, server)
	b.do(chromedp.Navigate(server))
	for _, step := range []struct {
		name string
		run  func(browser, *client.Client)
	}{
		{"it needs the token", needsTheToken}, {"a running job", followsARunningJob}, {"search", searches}, {"one job", showsAJob},
		{"abstentions", ranksAbstentions}, {"try", triesAProgram}, {"HTML stays text", keepsHTMLAsText}, {"cells", editsACell},
		{"older jobs", pages}, {"a tenant", showsATenantOnlyItsOwn},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(browser{t, b.ctx, server}, operator) }) {
			break // each step starts where the last ended
		}
	}
}

func needsTheToken(b browser, _ *client.Client) {
	b.signIn("wrong")
	b.see(".problem", "does not know this token")
	b.inspect("signin")
	b.signIn(fleettest.Operator)
	b.see(".jobs", "revenue.py")
}

func followsARunningJob(b browser, c *client.Client) {
	_, err := c.Submit(b.Context(), "spin", client.Proposal{Name: "spin.py", Source: fleettest.Forever}, 0)
	must(b.T, err)
	b.Cleanup(func() { _, _ = c.Cancel(context.Background(), "spin", time.Minute) })
	b.see(".tile", "1 of 2 slots busy")
	b.see(".chart text", "1 GiB")
	b.see(".chart path.leased", "")
	b.inspect("overview")
	b.click(".columns a", "ops/spin")
	b.see("h1 .badge", "running")
	b.inspect("running")
	b.click("button", "Cancel")
	b.see("h1 .badge", "cancelled")
}

func searches(b browser, _ *client.Client) {
	b.click("nav a", "Jobs")
	b.seeExactly(".job strong", "spin.py", "revenue.py", "plot.py", "download.py", "typo.py", "mean.py", "fetch.py")
	b.inspect("jobs")
	b.do(chromedp.SendKeys(chromedp.CSS("input[type=search]"), "read_csv"))
	b.seeExactly(".job strong", "revenue.py", "plot.py")
	b.click(".choices button", "abstained")
	b.seeExactly(".job strong", "plot.py")
}

func showsAJob(b browser, _ *client.Client) {
	b.click("a.job", "plot.py")
	b.seeExactly(".line.marked[data-number='5']", `    sales.plot(x="region", y="units")`)
	b.see(".line.marked + .caret + .diagnostic", "plot")
	b.inspect("abstained")

	b.open("#/jobs/revenue")
	b.see(".output", "north    79.50")
	b.seeExactly(".line", strings.Split(strings.TrimSpace(revenue), "\n")...)
	b.seeExactly(".timeline li > :first-child", "Queue, check", "Lease wait", "Dispatch", "Execute", "Verify")
	b.see(".scan", "sales.csv")
	b.see(".attempt", "peak of a")
	b.inspect("job")
	b.click(".file button", "View")
	b.see(".file .output", "region,revenue\neast,47.25")

	downloads := b.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	must(b.T, err)
	b.click(".file button", "Download")
	b.await(".file .output", func(shown []string) bool {
		saved, _ := os.ReadFile(filepath.Join(downloads, "totals.csv"))
		return string(saved) == shown[0]
	})

	b.open("#/jobs/mean")
	b.see(".output", "ZeroDivisionError")
	b.inspect("raised")
	b.click("button", "Resubmit")
	b.await(".title .mono", func(ids []string) bool { return len(ids) == 1 && ids[0] != "mean" })
	b.see("h1", "mean.pyraised")

	b.open("#/jobs/unknown")
	b.see(".empty", "no such job")
}

func ranksAbstentions(b browser, _ *client.Client) {
	b.click("nav a", "Abstentions")
	b.seeExactly(".share strong", "2 jobs", "1 job")
	b.see(".reasons li:first-child", "socket")
	b.inspect("abstentions")
}

func (b browser) write(source string) {
	evaluate[bool](b, "document.querySelector('textarea').select(), true")
	evaluate[bool](b, fmt.Sprintf("document.querySelector('textarea').focus(), document.execCommand('insertText', false, %q)", source))
}

func triesAProgram(b browser, _ *client.Client) {
	b.click("nav a", "Try")
	b.click("button", "Check")
	b.see(".results", "accepted")
	b.click("button", "Run")
	b.see(".output", "north    33.50")
	b.inspect("try")

	file := filepath.Join(b.TempDir(), "notes.txt")
	must(b.T, os.WriteFile(file, []byte("één\ntwee\n"), 0o644))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{file}))
	b.see(".chips", "notes.txt")
	b.write("print(open('notes.txt').read().split() * 20000)")
	b.click("button", "Run")
	b.see(".output", "['één', 'twee', ")
	b.see(".cut", "The first 64 KiB")
}

func keepsHTMLAsText(b browser, c *client.Client) {
	inert := func() {
		b.Helper()
		if n := evaluate[int](b, "document.querySelectorAll('main img, main script, main b').length"); n > 0 || evaluate[string](b, "document.title") == "1" {
			b.Errorf("the markup made %d elements, or ran", n)
		}
	}
	source := fmt.Sprintf("print(%[1]q)\nraise ValueError(%[1]q)", markup)
	b.write(source)
	b.click("button", "Run")
	b.see(".output", markup+"\n")
	inert()

	for id, source := range map[string]string{
		"raises": source, "writes": fmt.Sprintf("open('<b>.html', 'w').write(%q)", markup), "abstains": fmt.Sprintf("open(%q, 'w')", "/"+markup),
	} {
		_, err := c.Submit(b.Context(), id, client.Proposal{Name: markup, Source: source, Args: []string{markup}}, time.Minute)
		must(b.T, err)
	}
	b.open("#/jobs/raises")
	for _, selector := range []string{"h1", ".line", ".diagnostic", ".output", ".facts"} {
		b.see(selector, markup)
	}
	inert()
	b.inspect("markup")
	b.open("#/jobs/writes")
	b.click(".file button", "View")
	b.see(".file .output", markup)
	inert()
	for hash, selector := range map[string]string{"#/jobs": ".job strong", "#/abstentions": ".cause"} {
		b.open(hash)
		b.see(selector, "<b>bold</b>")
		inert()
	}
}

func editsACell(b browser, c *client.Client) {
	_, err := c.Submit(b.Context(), "cell", client.Proposal{Cells: []string{"x = 6\ny = 7"}, Source: "x\nimport socket"}, time.Minute)
	must(b.T, err)
	b.open("#/jobs/cell")
	b.seeExactly(".card h3", "Cell 1replayed", "Cell 2")
	b.seeExactly(".line.marked", "import socket")
	b.inspect("cells")
	b.click("button", "Edit a copy")
	b.see("textarea", "import socket")
	b.write("x * y")
	b.click("button", "Run")
	b.seeExactly(".output", "42\n")
}

func pages(b browser, c *client.Client) {
	for range 50 {
		_, err := c.Submit(b.Context(), client.NewID(), client.Proposal{Source: "("}, time.Minute)
		must(b.T, err)
	}
	b.open("#/jobs")
	b.await(".job", func(rows []string) bool { return len(rows) == 50 })
	b.click("button", "Show older")
	b.see("tr:last-child .job", "fetch.py")
	b.seeExactly(".more:not([hidden])")
}

func showsATenantOnlyItsOwn(b browser, _ *client.Client) {
	b.open("#/")
	b.click("button", "Sign out")
	b.signIn(fleettest.Red)
	b.see(".empty", "No jobs")
	b.seeExactly(".tile h2", "Leased memory", "Running", "Waiting")
	b.seeExactly(".chart")
	b.inspect("tenant")
	b.open("#/jobs/revenue?tenant=ops")
	b.see(".notice", "only an operator")
}
