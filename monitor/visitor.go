package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"whatsnew/monitor/scope"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

// siteIndex answers a visit's questions about the site's other pages.
type siteIndex interface {
	// stateOf returns the state of the page at an address, or "" if it is unknown.
	stateOf(url string) store.State
	// meetImages reports whether all of these images have been met before.
	meetImages(sources []string) bool
}

// A visitor makes one visit: it does the I/O that visit.Decide asks for.
type visitor struct {
	*account
	visit.Input
	index   siteIndex
	address string          // the page's, as it was last linked
	answers []*visit.Answer // to be released
	// handedOn is what a permanent redirect led to, for the visit to the page there.
	handedOn *visit.Answer
}

// run asks for the page and works out what the answer means. An error is ours or the host's, and leaves the page unvisited.
func (v *visitor) run(ctx context.Context) (result visit.Result, err error) {
	defer func() {
		for _, a := range v.answers {
			if a.Response != nil && (v.handedOn == nil || a.Response != v.handedOn.Response) {
				a.Release()
			}
		}
		if fault := recover(); fault != nil {
			v.log.Error("a page could not be read", "url", v.Page.URL, "fault", fault, "stack", string(debug.Stack()))
			result, err = visit.Rejected(&v.Input, visit.Verdict{Kind: visit.Failed, Reason: fmt.Sprint("whatsnew could not read it: ", fault)}), nil
		}
	}()
	if !v.Site.IsStart {
		if reason := v.Site.Bounds.Excludes(v.address, v.Page.Outline); reason != "" {
			return visit.Rejected(&v.Input, visit.Verdict{Kind: visit.Skipped, Reason: reason.Explain()}), nil
		}
	}
	lacksHead, err := v.answer(ctx)
	if err != nil {
		return result, err
	}
	if result, err = v.decide(ctx); lacksHead {
		result.Page.Probe = store.ProbeNoHead
	}
	if a := v.Answer; result.Kind == visit.Moved && a.Response != nil && !a.Head && !v.site.Render {
		handed := *a
		handed.Elsewhere, v.handedOn = false, &handed
	}
	return result, err
}

// answer gets an answer that decides. It reports whether the server proved to refuse HEAD.
func (v *visitor) answer(ctx context.Context) (lacksHead bool, err error) {
	if visit.NeedsPreviousFirst(&v.Page) {
		if err := v.supply(ctx, visit.Result{Need: visit.NeedPrevious}); err != nil {
			return false, err
		}
		v.Plan = visit.PlanWith(&v.Input)
	}
	if v.Answer != nil {
		v.answers = append(v.answers, v.Answer)
	} else if v.Answer, err = v.ask(ctx, v.address, v.Plan); err != nil {
		return false, err
	}
	if a := v.Answer; a.Head && visit.Classify(&v.Page, a, &v.Site).Kind == visit.Undecided {
		lacksHead = v.Page.Probe == store.ProbeHead &&
			(a.Response == nil || a.Status == http.StatusMethodNotAllowed || a.Status == http.StatusNotImplemented)
		v.Answer, err = v.ask(ctx, v.address, v.Plan.InFull())
	}
	v.Now = v.now()
	return lacksHead, err
}

func (v *visitor) ask(ctx context.Context, url string, plan visit.Plan) (*visit.Answer, error) {
	a, err := v.fetch(ctx, url, plan, func(a *visit.Answer) bool {
		return visit.WorthFollowing(&v.Page, a, &v.Site, func() bool { return v.index.stateOf(a.URL) == store.Watched })
	})
	if err == nil {
		v.answers = append(v.answers, a)
	}
	return a, err
}

func (v *visitor) decide(ctx context.Context) (visit.Result, error) {
	if a := v.Answer; a.Response != nil && len(a.Body) > 0 {
		release, err := v.memory.reserve(ctx, a.URL, a.Header.Get("Content-Type"), a.Body)
		if err != nil {
			return visit.Result{}, err
		}
		defer release()
	}
	for {
		result, err := visit.Decide(ctx, &v.Input)
		if err != nil || result.Need == 0 {
			return result, err
		}
		if err := v.supply(ctx, result); err != nil {
			return visit.Result{}, err
		}
	}
}

// supply gives the input what a result needs. Where the budget or the host allows no further request, it does without.
func (v *visitor) supply(ctx context.Context, asked visit.Result) (err error) {
	v.Have |= asked.Need
	switch asked.Need {
	case visit.NeedPrevious:
		v.Previous, err = v.previous(ctx)
	case visit.NeedStoredLinks:
		v.StoredLinks, err = v.store.Links(ctx, v.Page.ID)
	case visit.NeedSeenImages:
		v.SeenImages = v.index.meetImages(asked.Ask)
	case visit.NeedUnknown:
		v.Unknown = map[string]bool{}
		for _, url := range asked.Ask {
			if v.index.stateOf(url) == "" {
				v.Unknown[url] = true
			}
		}
	case visit.NeedLooks:
		for range visit.Looks {
			if look, _ := v.ask(ctx, v.address, v.Plan.InFull()); look != nil {
				v.Looks = append(v.Looks, look)
				if visit.IsSameFile(v.Answer, look) {
					break
				}
			}
		}
	case visit.NeedProbe:
		v.Probe, _ = v.ask(ctx, scope.Unknown(v.Page.URL), v.Plan.InFull())
	}
	return errors.Join(err, ctx.Err())
}

func (v *visitor) previous(ctx context.Context) (*store.Body, error) {
	if v.Page.Role != store.RolePicture {
		return v.store.Body(ctx, v.Page.ID, v.Page.Version)
	}
	fingerprint, err := v.store.PictureFingerprint(ctx, v.site.ID, v.Page.TextHash)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return &store.Body{Data: fingerprint}, err
}
