package monitor

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// outcome is all that one visit found.
type outcome struct {
	*task
	after   store.Page
	verdict verdict
	landed  string // the address that answered, if it was another page's

	links   []link   // to take in
	dropped []string // links that the page no longer has
	stored  *store.Links
	version *store.Packed
	pending *store.Pending
	target  *answer // what a permanent redirect led to, for the page there

	altered  bool // its content or its links differ, so it was worth the visit
	sameFile bool // it came with the validators that were stored
	shell    bool
}

// visit asks for a page and works out what the answer means. It alters nothing that is
// shared. An error is ours or the host's, and leaves the page unvisited.
func (p *pass) visit(ctx context.Context, t *task) (o *outcome, err error) {
	o = &outcome{task: t, after: *t.page}
	defer func() {
		if fault := recover(); fault != nil {
			p.m.options.Log.Error("a page could not be read", "url", t.page.URL, "fault", fault, "stack", string(debug.Stack()))
			o, err = &outcome{task: t, after: *t.page, verdict: verdict{meaning: failed, reason: fmt.Sprint("whatsnew could not read it: ", fault)}}, nil
			transition(&o.after, o.verdict, t.standing)
		}
	}()

	if reason := t.exclusion(); reason != "" {
		t.answer.release()
		o.verdict = verdict{meaning: skipped, reason: reason.Explain()}
	} else if err := p.inspect(ctx, o); err != nil {
		return nil, err
	}
	if o.verdict.meaning == content || o.verdict.meaning == measured {
		return o, nil
	}
	if kind := transition(&o.after, o.verdict, t.standing); kind != "" {
		o.pending = &store.Pending{
			PageID: t.page.ID, Kind: kind, DetectedAt: p.m.now(),
			FromVersion: t.page.Version, TextBefore: t.page.TextHash, Target: o.landed,
		}
	}
	return o, nil
}

func (t *task) exclusion() scope.Reason {
	switch {
	case t.start:
		return ""
	case t.page.Role != store.RolePage:
		return t.bounds.refusesIndex(t.url)
	}
	return t.bounds.excludes(t.url, t.page.Depth)
}

// inspect gets an answer that decides, and reads it.
func (p *pass) inspect(ctx context.Context, o *outcome) (err error) {
	a := o.answer
	defer func() { a.release() }()
	goOn := func(a *answer) bool { return p.worthFollowing(o.task, a) }
	if a == nil {
		if a, err = p.follow(ctx, o.url, o.question, goOn); err != nil {
			return err
		}
	}
	if o.verdict = judge(o.page, a, p.setting(o.task, a)); o.verdict.meaning == download {
		if o.page.Probe == store.ProbeHead && (a.Response == nil || a.Status == http.StatusMethodNotAllowed || a.Status == http.StatusNotImplemented) {
			o.after.Probe = store.ProbeNoHead
		}
		a.release()
		if a, err = p.follow(ctx, o.url, o.question.inFull(), goOn); err != nil {
			return err
		}
		o.verdict = judge(o.page, a, p.setting(o.task, a))
	}
	if a.elsewhere {
		o.landed = a.url
	}
	if a.elsewhere && (o.verdict.meaning == moved || o.verdict.meaning == content) && p.isLogin(o.task, a) {
		o.verdict = verdict{meaning: failed, reason: "it redirects to a login form at " + a.url}
	}

	switch o.verdict.meaning {
	case moved:
		if a.Response != nil && !a.head {
			handed := *a
			handed.elsewhere, a.Response = false, nil
			o.target = &handed
		}
		return p.noteLinks(ctx, o, []link{{url: o.landed, kind: linkEmbedded}})
	case content, measured:
		return p.read(ctx, o, a)
	}
	return nil
}

func (p *pass) setting(t *task, a *answer) setting {
	in := setting{start: t.start, root: t.root, salt: p.salt, maxSize: p.site.Fetch.MaxSize}
	if a.elsewhere {
		in.refused = t.bounds.scope.Refuses(a.url, false, t.bounds.now)
	}
	return in
}

// worthFollowing reports whether to ask the address that a page redirects to.
func (p *pass) worthFollowing(t *task, a *answer) bool {
	in, live := p.setting(t, a), t.page.Version > 0 && t.page.State != store.Removed
	switch {
	case t.page.Role != store.RolePage:
		return true
	case !t.start && isHome(a.url, in) && !isHome(t.url, in):
		return false
	case !t.start && in.refused != "":
		// Documents are often handed over to a storage host.
		document := scope.IsFile(t.url) || live && formats.Detect(t.page.ContentType, t.url, nil) != formats.HTML
		return document || sameAddress(t.url, a.url) || scope.IsFile(a.url) && scope.SameDomain(t.url, a.url)
	case a.permanent && !live && in.refused == "":
		// The page there is checked in its own right.
		p.mu.Lock()
		defer p.mu.Unlock()
		n, known := p.ledger.find(int64(scope.Key(a.url)))
		return !known || p.ledger.outlines[n].State != store.Watched
	}
	return true
}
