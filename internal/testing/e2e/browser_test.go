package e2e

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

//go:embed testdata/probe.js
var probe string

// browser is a tab of headless Chromium. An exception or a breach of the page's policy fails the test.
type browser struct {
	testing.TB
	ctx context.Context
}

// newBrowser starts Chromium, with the probe and any other scripts run before each page's own.
// chromedp turns the sandbox off only for root, for whom Chromium has none.
func newBrowser(t testing.TB, scripts ...string) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1000, 700), chromedp.DisableGPU,
		// These let WebRTC work on a machine whose only network is loopback.
		chromedp.Flag("allow-loopback-in-peer-connection", true), chromedp.Flag("use-fake-ui-for-media-stream", true))
	ctx, stopChromium := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, listened := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(listened)
		for message, err := range messages {
			if err != nil {
				return
			}
			if text := message.String(); strings.Contains(text, "Uncaught") || strings.Contains(text, "Content Security Policy") {
				t.Errorf("the page reported: %s", text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stopChromium()
		<-listened
	})
	for _, script := range append(scripts, probe) {
		_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
		require.NoError(t, err)
	}
	return &browser{t, ctx}
}

func run[T any](b *browser, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b, err)
	return result
}

func (b *browser) open(url string) {
	b.Helper()
	run(b, chromedp.Navigate(url))
}

// evaluate returns the value of a JavaScript expression, or of the promise that it gives.
func evaluate[T any](b *browser, expression string) T {
	b.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// await waits until a JavaScript expression is true, across page loads too.
func (b *browser) await(expression string) {
	b.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean(("+expression+"))")); met {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("waiting for %s; the page says:\n%s", expression, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// awaitState waits until the tiles show these states, joined by commas.
func (b *browser) awaitState(states string) {
	b.Helper()
	b.await(`[...document.querySelectorAll(".state")].map((s) => s.textContent).join() === "` + states + `"`)
}

// one returns JavaScript for the first element that a selector finds.
func one(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// awaitText waits until the first element that a selector finds shows some text.
func (b *browser) awaitText(selector, text string) {
	b.Helper()
	b.await(fmt.Sprintf("%s.innerText.includes(%q)", one(selector), text))
}

func (b *browser) press(keys string) {
	b.Helper()
	run(b, chromedp.KeyEvent(keys))
}

// tabTo presses Tab until an element has the focus.
func (b *browser) tabTo(selector string) {
	b.Helper()
	b.await(one(selector))
	for presses := 0; !evaluate[bool](b, "document.activeElement === "+one(selector)); presses++ {
		require.Less(b, presses, 100, "the keyboard does not reach %s", selector)
		b.press(kb.Tab)
	}
}

// clickAt clicks with the mouse, at shares of an element's width and height.
func (b *browser) clickAt(selector string, x, y float64) {
	b.Helper()
	b.await(one(selector) + ".checkVisibility()")
	r := evaluate[struct{ X, Y, Width, Height float64 }](b,
		fmt.Sprintf(`%s.scrollIntoView({block: "nearest"}), %[1]s.getBoundingClientRect().toJSON()`, one(selector)))
	run(b, chromedp.MouseClickXY(r.X+x*r.Width, r.Y+y*r.Height))
}

func (b *browser) click(selector string) {
	b.Helper()
	b.clickAt(selector, 0.5, 0.5)
}

// screenshot saves the page into the folder that $WATCHD_SCREENSHOTS names, if it names one.
func (b *browser) screenshot(name string) {
	b.Helper()
	if folder := os.Getenv("WATCHD_SCREENSHOTS"); folder != "" {
		require.NoError(b, os.WriteFile(filepath.Join(folder, name+".png"), run(b, chromedp.CaptureScreenshot()), 0o600))
	}
}
