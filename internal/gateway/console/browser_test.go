package console_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each page in this `directory`")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A browser is one tab of headless Chromium.
type browser struct {
	*testing.T
	ctx    context.Context
	server string
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("SKILLEFFECT_TEST_BROWSER") != "" {
		t.Fatal("SKILLEFFECT_TEST_BROWSER is set, and chromium is not on PATH")
	}
	t.Skip("chromium is not on PATH")
	return ""
}

// launch starts a browser. The test fails if a page throws, breaks its policy or asks any other server.
func launch(t *testing.T, chromium, server string) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watchers sync.WaitGroup
	t.Cleanup(func() { closeTab(); closeBrowser(); stop(); watchers.Wait() })
	b := browser{t, ctx, server}
	b.do(chromedp.EmulateViewport(1280, 800))
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	watchers.Go(func() {
		for message, err := range messages {
			if err == nil && message.Source != "network" && (message.IsException() || message.Type == "error") { // a refusal is the page's to show
				t.Errorf("the browser says: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	watchers.Go(func() {
		count := 0
		for event, err := range requests {
			if err != nil {
				break
			}
			if count++; !strings.HasPrefix(strings.TrimPrefix(event.Request.URL, "blob:"), server+"/") {
				t.Errorf("the page asked for %s", event.Request.URL)
			}
		}
		if count == 0 {
			t.Error("no request was seen")
		}
	})
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b.T, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b browser, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.T, err)
	return value
}

func (b browser) open(hash string) { evaluate[string](b, fmt.Sprintf("location.hash = %q", hash)) }

func (b browser) click(selector, label string) {
	b.Helper()
	b.see(selector, label)
	evaluate[bool](b, fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q)).click(), true", selector, label))
}

// await waits until the texts of the elements that match a selector are as wanted, across page loads too.
func (b browser) await(selector string, wanted func(texts []string) bool) {
	b.Helper()
	read := chromedp.Evaluate[[]string](fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.textContent)", selector))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		texts, err := chromedp.Run(b.ctx, read)
		if err == nil && wanted(texts) {
			return
		} else if time.Now().After(deadline) {
			b.Fatalf("%s has %.500q (%v) in:\n%s", selector, texts, err, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// see waits for an element that holds a text.
func (b browser) see(selector, part string) {
	b.Helper()
	b.await(selector, func(texts []string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
	})
}

func (b browser) seeExactly(selector string, want ...string) {
	b.Helper()
	b.await(selector, func(texts []string) bool { return slices.Equal(texts, want) })
}

func (b browser) signIn(token string) {
	b.Helper()
	b.see("form", "Sign in")
	b.do(chromedp.Focus(chromedp.CSS("#token")))
	evaluate[string](b, "document.activeElement.value = ''")
	b.do(chromedp.KeyEvent(token + "\r"))
}

func (b browser) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	must(b.T, err)
}

// inspect requires that the page fits a wide and a narrow window, and keeps its pictures if asked to.
func (b browser) inspect(name string) {
	b.Helper()
	for _, view := range []struct {
		width  int64
		scheme string
	}{{400, "light"}, {1280, "dark"}, {1280, "light"}} {
		b.do(chromedp.EmulateViewport(view.width, 800))
		b.prefer(view.scheme)
		const settled = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
		if excess := evaluate[int](b, settled+".then(() => document.documentElement.scrollWidth - innerWidth)"); excess > 0 {
			b.Errorf("%s is %d pixels too wide for %d", name, excess, view.width)
		}
		if *screenshots != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			must(b.T, err)
			must(b.T, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%s-%d.png", name, view.scheme, view.width)), picture, 0o644))
		}
	}
}
