package email

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// layoutFaults lists what sticks out sideways, and text whose contrast is under WCAG's 4.5.
const layoutFaults = `(() => {
	const light = color => color.match(/[\d.]+/g).slice(0, 3).map(c => ((c / 255 + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const ground = e => (c => c == "rgba(0, 0, 0, 0)" ? ground(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	return [...document.body.querySelectorAll("*")].flatMap(e => {
		if (e.getBoundingClientRect().right > innerWidth) return "too wide: " + e.outerHTML.slice(0, 120);
		if (!e.offsetParent || ![...e.childNodes].some(n => n.data?.trim())) return [];
		const ratio = light(getComputedStyle(e).color) / light(ground(e));
		return Math.max(ratio, 1 / ratio) < 4.5 ? "too faint: " + e.outerHTML.slice(0, 120) : [];
	}).slice(0, 3);
})()`

// TestLayoutInChromium also saves screenshots if $SCREENSHOTS names a folder.
func TestLayoutInChromium(t *testing.T) {
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	ctx, kill := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	defer kill()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	confirmation, err := ConfirmationLetter([]string{"Harbour Town"}, "once a week", "https://news.example.org/confirm/x")
	must(nil, err)
	letters := map[string]Letter{"confirmation": confirmation, "shop": shopLetter(t, shopNews())}
	for _, n := range []int{1, 4, 20, 2000} {
		letters[fmt.Sprint(n)] = letterOf(t, townNews(n))
	}
	footer, err := render("footer", Footer{"https://news.example.org/manage/x", "https://news.example.org/unsubscribe/x"})
	must(nil, err)
	for name, letter := range letters {
		file := filepath.Join(t.TempDir(), "letter.html")
		for _, picture := range letter.Pictures { // as a mail program resolves them
			letter.HTML = strings.ReplaceAll(letter.HTML, "cid:"+picture.Name, picture.Name)
			must(nil, os.WriteFile(filepath.Join(filepath.Dir(file), picture.Name), picture.Content, 0o600))
		}
		must(nil, os.WriteFile(file, []byte(letter.HTML+footer), 0o600))
		must(nil, chromedp.Do(ctx, chromedp.Navigate("file://"+file)))
		for _, scheme := range []string{"light", "dark"} {
			must(chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			}))
			for _, width := range []int64{360, 720} {
				must(nil, chromedp.Do(ctx, chromedp.EmulateViewport(width, 300)))
				faults, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](layoutFaults))
				if err != nil || len(faults) > 0 {
					t.Errorf("%s, %s, %d px: %q, %v", name, scheme, width, faults, err)
				}
				if dir := os.Getenv("SCREENSHOTS"); dir != "" {
					picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
					must(nil, err)
					must(nil, os.WriteFile(filepath.Join(dir, fmt.Sprintf("digest-%s-%s-%d.png", name, scheme, width)), picture, 0o600))
				}
			}
		}
	}
}
