package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"probe/internal/base/display"
	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/base/subprocess"
	"probe/internal/project/tree"
)

const (
	startWait = 30 * time.Second
	// answerWait is how long Chromium may take over something that no page has a part in.
	answerWait = 5 * time.Second
	// maxTemporaryPath leaves room in a socket's address for the names that Chromium adds. With less it does not start.
	maxTemporaryPath = 56
)

// Chromium is a running one.
type Chromium struct {
	// Context is chromedp's.
	Context   context.Context
	binary    string
	signature tree.Signature
	pid       int
	stop      func()
	// socket lies in a temporary folder of its own, outside the profile. It is empty if there is none.
	socket string

	// spare is a tab that was opened ahead of its visit. It belongs to the background until that has ended.
	spare      *tab
	background sync.WaitGroup
}

// Launch starts a headless Chromium with an empty profile. chromedp drops its sandbox for root alone, who cannot have one.
func Launch(ctx context.Context, binary string, env environ.Env) (*Chromium, error) {
	group, err := subprocess.NewGroup()
	if err != nil {
		return nil, err
	}
	if len(env.Get("TMPDIR")) > maxTemporaryPath {
		env = env.With("TMPDIR=/tmp")
	}
	var profile string
	allocator, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(ctx), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(binary), chromedp.NoInheritEnv, chromedp.Env(env...), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-pings", true),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			// Crash reports would go to ~/.config, wherever the profile is.
			profile = profileOf(cmd)
			cmd.Env = []string{"BREAKPAD_DUMP_LOCATION=" + filepath.Join(profile, "Crash Reports")}
			group.Add(cmd)
		}),
	)...)
	root, stopRoot := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	c := &Chromium{Context: root, binary: binary, signature: tree.Stat(binary), stop: sync.OnceFunc(func() {
		group.End()
		stopRoot()
		stopAllocator()
	})}
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	if err := c.await(ctx, func() error { return chromedp.Do(root) }); err != nil {
		c.stop()
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, ctx.Err()
		}
		return nil, fault.New(fault.ToolFailed, "%s did not start: %s. Run it by itself to see why, or name another in PROBE_CHROMIUM.", binary, display.Gist(err.Error()))
	}
	c.pid = chromedp.FromContext(root).Browser.Process().Pid
	c.socket, _ = os.Readlink(filepath.Join(profile, "SingletonSocket"))
	return c, nil
}

// profileOf finds the temporary folder that chromedp has made, and removes when the browser has ended.
func profileOf(command *exec.Cmd) string {
	for _, argument := range command.Args {
		if profile, found := strings.CutPrefix(argument, "--user-data-dir="); found {
			return profile
		}
	}
	return ""
}

// await ends the browser if ctx ends first. What opens a browser or a tab cannot be given a shorter context than that is to have.
func (c *Chromium) await(ctx context.Context, open func() error) error {
	defer context.AfterFunc(ctx, c.stop)()
	return open()
}

// Close returns once the browser and its profile are gone.
func (c *Chromium) Close() {
	c.stop()
	c.background.Wait()
	// A Chromium that is killed does not remove these.
	if dir := filepath.Dir(c.socket); filepath.IsAbs(dir) {
		_, _, _ = os.Remove(c.socket), os.Remove(filepath.Join(dir, "SingletonCookie")), os.Remove(dir)
	}
}

// serves reports whether it is that binary, and still answers.
func (c *Chromium) serves(binary string) bool {
	ctx, cancel := context.WithTimeout(c.Context, answerWait)
	defer cancel()
	_, err := chromedp.CallBrowser(ctx, cdpbrowser.GetVersion, cdp.Empty{})
	return err == nil && binary == c.binary && tree.Stat(binary) == c.signature
}

func (c *Chromium) takeTab() (t *tab, err error) {
	c.background.Wait()
	t, c.spare = c.spare, nil
	if t != nil && t.answers() {
		return t, nil
	} else if t != nil {
		t.close()
	}
	return c.openTab()
}

func (c *Chromium) openTab() (*tab, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startWait)
	defer cancel()
	t := newTab(c.Context)
	if err := c.await(ctx, t.open); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// replace closes a used tab and opens the next, while nobody waits for either.
func (c *Chromium) replace(used *tab) {
	c.background.Go(used.close)
	c.background.Go(func() { c.spare, _ = c.openTab() })
}
