package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 3 * time.Second
)

// chromium is a running browser.
type chromium struct {
	ctx context.Context // chromedp's handle on it; ends when the process does
}

func start(ctx context.Context, path string) (*chromium, func(), error) {
	program, err := find(path)
	if err != nil {
		return nil, nil, err
	}
	home, err := newHome()
	if err != nil {
		return nil, nil, fmt.Errorf("making a folder for Chromium: %w", err)
	}

	// chromedp talks to the process over a pipe, at whose end Chromium exits, and
	// on Linux has the kernel kill it with its parent. It adds --no-sandbox for root alone.
	allocator, kill := chromedp.NewExecAllocator(context.WithoutCancel(ctx), options(program, home.Name())...)
	quiet := func(string, ...any) {}
	browser, cancel := chromedp.NewContext(allocator, chromedp.WithLogf(quiet), chromedp.WithErrorf(quiet))
	stop := func() {
		// Asked to, Chromium waits for its children, which write to its folder.
		closing, done := context.WithTimeout(browser, stopTimeout)
		defer done()
		_ = chromedp.Cancel(closing)
		cancel()
		kill()
		removeHome(home)
	}

	starting, started := context.WithTimeout(ctx, startTimeout)
	defer started()
	keep := context.AfterFunc(starting, kill)
	err = chromedp.Do(browser)
	if !keep() {
		err = fmt.Errorf("no answer in %s", startTimeout)
	}
	if err != nil {
		kill()
		removeHome(home)
		return nil, nil, startError(program, err)
	}
	return &chromium{ctx: browser}, stop, nil
}

func find(path string) (string, error) {
	if path != "" {
		program, err := exec.LookPath(path)
		if err != nil {
			return "", fmt.Errorf("the setting `chromium` names no program that can be run: %w", err)
		}
		return program, nil
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome-headless-shell"} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", errors.New("`render: true` needs Chromium, and there is none on PATH: " +
		"install it (apt install chromium, dnf install chromium), or give its path in the setting `chromium`")
}

// startError boils Chromium's output down to the line that says why it ended.
func startError(program string, err error) error {
	output := strings.TrimSpace(err.Error())
	// Debian's launcher fails first, on the processor's features, where the unit hides /proc/cpuinfo.
	if _, hidden := os.Stat("/proc/cpuinfo"); hidden != nil || strings.Contains(output, "sandbox") {
		return fmt.Errorf("%s can't set up its sandbox: install chromium-sandbox or allow user namespaces "+
			"(under systemd, add the drop-in for Chromium)", program)
	}
	return fmt.Errorf("%s did not start: %.200s", program, output[strings.LastIndexByte(output, '\n')+1:])
}

func options(program, home string) []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.UserDataDir(home),
		chromedp.WindowSize(1280, 1024),
		// Our environment holds passwords, and perhaps a proxy.
		chromedp.NoInheritEnv,
		chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+home, "LANG=C.UTF-8", "TZ=UTC"),

		// Three locks on the network, for all that interception doesn't see (WebSockets,
		// service workers, preconnects, Chromium's own calls): no name or address
		// resolves; everything, loopback too, must use a proxy that can't be found;
		// and WebRTC may send nothing past that proxy.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.ProxyServer("http://blocked.invalid"),
		chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"), // the headless shell's name for it

		chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,MediaRouter,Translate,OptimizationHints,Prerender2,BackForwardCache"),
		chromedp.Flag("js-flags", "--max-old-space-size=1024"),
		chromedp.Flag("password-store", "basic"),
	}
	for _, name := range strings.Fields(`headless no-first-run no-default-browser-check mute-audio use-mock-keychain
		disable-gpu disable-quic disable-sync disable-extensions disable-default-apps disable-dev-shm-usage
		disable-background-networking disable-component-update disable-breakpad disable-crash-reporter
		disable-background-timer-throttling disable-backgrounding-occluded-windows disable-renderer-backgrounding`) {
		options = append(options, chromedp.Flag(name, true))
	}
	return options
}
