package render

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

const (
	saveScript = `() => ({[location.origin]: [{...localStorage}, {...sessionStorage}]})`
	// A storage that is not empty has been through an earlier document of this load.
	restoreScript = `[localStorage, sessionStorage].forEach((storage, i) => {
		if (storage.length === 0) Object.assign(storage, (%s)[location.origin]?.[i]);
	})`
)

// Session is what a site's scripts remember of a sign-in: their storage and the
// cookies that they can read. Each load that uses it brings it up to date. The
// other cookies are kept by the transport. It is safe for concurrent use.
type Session struct {
	mu       sync.Mutex
	cookies  []*network.CookieParam
	storages map[string]json.RawMessage // by origin
}

// save does nothing for a nil session, like restore.
func (s *Session) save(ctx context.Context, t *tab) error {
	if s == nil {
		return nil
	}
	var storages map[string]json.RawMessage
	if t.call(ctx, &storages, saveScript) != nil {
		storages = nil // a sandboxed page has none
	}
	jar, err := chromedp.CallBrowser(ctx, storage.GetCookies, storage.GetCookiesParams{
		BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	})
	if err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.storages, storages)
	s.cookies = nil
	for _, c := range jar.Cookies {
		if !c.HTTPOnly {
			s.cookies = append(s.cookies, &network.CookieParam{
				Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, SameSite: c.SameSite,
			})
		}
	}
	return nil
}

func (s *Session) restore(ctx context.Context) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	cookies := s.cookies
	storages, err := json.Marshal(s.storages)
	s.mu.Unlock()
	if err == nil && len(cookies) > 0 {
		_, err = chromedp.CallBrowser(ctx, storage.SetCookies, storage.SetCookiesParams{
			Cookies: cookies, BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
		})
	}
	if err == nil {
		_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
			Source: fmt.Sprintf(restoreScript, storages), WorldName: "whatsnew",
		})
	}
	return err
}
