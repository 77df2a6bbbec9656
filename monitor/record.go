package monitor

import (
	"context"
	"reflect"

	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const (
	maxRefusals  = 20  // in a row, before a pass ends
	maxListedURL = 100 // addresses that one change lists
	maxRoots     = 8
)

// enter takes a visit's outcome into the pass. It returns a visit that must follow at once, if there is one.
func (p *pass) enter(ctx context.Context, o *outcome) (*task, error) {
	if o.verdict.meaning != unchanged {
		p.enterPage(o)
	}
	p.enterCheck(o)
	p.tally(o)
	if o.start {
		if err := p.enterStart(ctx, o); err != nil {
			return nil, err
		}
	}
	p.enterLinks(o)
	if o.verdict.meaning != moved {
		return nil, nil
	}

	// The page that it moved to is visited now, with the answer that is already here.
	n, known := p.ledger.find(int64(scope.Key(o.landed)))
	if !known || p.taken(n) || !o.start && (o.target == nil || p.ledger.outlines[n].State != store.Queued || !p.fits(&p.ledger.outlines[n])) {
		o.target.release()
		return nil, nil
	}
	t, err := p.task(ctx, n, classKnown, o.start)
	if err != nil {
		return nil, err
	}
	t.answer = o.target
	return t, nil
}

func (p *pass) enterPage(o *outcome) {
	before, after := &p.ledger.outlines[o.n], &o.after
	if counts(before) || before.State == store.Queued && before.Role == store.RolePage {
		p.visited--
	}
	if counts(&after.Outline) {
		p.visited++
	}
	p.roles[before.Role]--
	p.roles[after.Role]++
	if needsLink(&after.Outline) && o.page.Version > 0 && !needsLink(before) {
		p.state.Relink = true // whether anything links to it has not mattered until now
	}
	if before.State == store.Watched && after.State == store.Skipped && o.verdict.meaning != skipped && o.page.Version > 0 {
		if p.state.Pass.Forbiddens++; len(p.state.Pass.Forbidden) < maxListedURL {
			p.state.Pass.Forbidden = append(p.state.Pass.Forbidden, after.URL)
		}
	}
	if o.shell && p.state.Pass.Shell == "" {
		p.state.Pass.Shell = after.URL
	}
	if !reflect.DeepEqual(o.page, after) {
		page := *after
		p.ledger.put(&page)
	}

	unwritten := &p.ledger.unwritten
	if o.stored != nil {
		unwritten.Links = append(unwritten.Links, o.stored)
	}
	if o.version != nil {
		unwritten.Versions = append(unwritten.Versions, o.version)
		p.ledger.bodyBytes += o.version.Bytes()
		if o.version.Minor != "" {
			p.state.Minor++
		}
	}
	if o.pending != nil {
		p.enterPending(o)
	}
}

func (p *pass) enterPending(o *outcome) {
	p.ledger.unwritten.Pending = append(p.ledger.unwritten.Pending, *o.pending)
	p.ledger.bodyBytes += len(o.pending.Difference)
	if p.state.Unsettled.IsZero() {
		p.state.Unsettled = o.pending.DetectedAt
	}
	if o.pending.Kind == store.KindChanged && o.verdict.meaning == content && len(o.page.ETag)+len(o.page.LastModified) > 0 {
		p.weighValidators(mediaType(o.after.ContentType), o.sameFile)
	}
	if !p.rationed {
		return
	}
	// Under a budget, a page with the same text may not be due. It must be seen in this
	// pass, to tell a move from a copy and to report an edit at two addresses once.
	text := o.pending.TextBefore
	if o.pending.Kind == store.KindNew {
		text = o.pending.TextAfter
	}
	for n := range p.ledger.outlines {
		if twin := &p.ledger.outlines[n]; twin.TextHash == text && twin.State == store.Watched && !p.taken(n) {
			p.queue.push(rank{class: classNew}, n)
		}
	}
}

// weighValidators notes whether a server's validators were wrong about a change.
func (p *pass) weighValidators(mediaType string, lied bool) {
	switch {
	case lied:
		if p.state.Distrust == nil {
			p.state.Distrust = map[string]int{}
		}
		p.state.Distrust[mediaType] = changesToTrustAgain
	case p.state.Distrust[mediaType] > 1:
		p.state.Distrust[mediaType]--
	default:
		delete(p.state.Distrust, mediaType)
	}
}

func (p *pass) enterCheck(o *outcome) {
	check, now := p.ledger.check(o.n), uint32(p.m.now().Unix())
	learn(check, p.record.Number, o.altered)
	if check.Flags&store.Hinted != 0 && o.after.Role == store.RolePage {
		p.state.HintDoubt = p.state.HintDoubt.After(o.altered)
	}
	check.Flags &^= store.Hinted | store.Urgent
	if o.after.Doubt != store.NoDoubt || o.after.Version > 0 && o.after.Strikes > 0 && int(o.after.Strikes) < p.site.FailAfter {
		check.Flags |= store.Urgent
	}
	if o.verdict.meaning == content {
		// Only a download that was due keeps the page's place in the period.
		if check.FullAt != 0 && !o.question.validates(o.question.answeredBy) && len(o.page.ETag)+len(o.page.LastModified) > 0 {
			check.Flags |= store.Verified
		}
		check.FullAt = now
	}
	check.CheckedAt = now
}

func (p *pass) tally(o *outcome) {
	switch o.verdict.meaning {
	case unchanged:
		p.record.NotModified++
		p.record.SavedBytes += o.page.Size
	case failed, missing:
		if o.after.Role == store.RolePage && o.after.State != store.Removed {
			p.record.Errors++
		}
	}
	switch {
	case o.verdict.refusal:
		if p.refusals.Add(1) >= maxRefusals && p.cut == "" {
			p.cut = "ended early after 20 refusals or errors in a row, the last: " + o.after.Reason
		}
	case o.verdict.meaning != skipped && o.verdict.meaning != forbidden:
		p.refusals.Store(0)
	}
}

// enterStart notes how the start page fared, and lets the address that it led to set the scope.
func (p *pass) enterStart(ctx context.Context, o *outcome) error {
	progress := &p.state.Pass
	switch o.verdict.meaning {
	case failed, missing, gone, forbidden:
		p.record.Failure, progress.StartFailed = o.after.Reason, true
		progress.StartExcuse = o.after.Version > 0 && (o.after.State == store.Removed || o.after.Doubt == store.DoubtMissing || o.verdict.meaning == forbidden)
		return nil
	}
	root, first := o.landed, len(p.state.Roots) == 0
	switch {
	case root == "" && first:
		root = o.after.URL
	case root == "":
		p.state.NoticedHost = ""
		return nil
	case first && (p.site.Depth > 0 || o.verdict.meaning == moved):
	case first:
		root = o.after.URL
	case !scope.SameDomain(root, p.bounds.root):
		if scope.IsFile(o.after.URL) || o.page.Version > 0 && p.site.Depth == 0 && o.page.AnsweredBy != int64(scope.Key(o.url)^p.salt) {
			return nil // it has always been served from there
		}
		progress.Landed, progress.StartFailed = root, true
		return nil
	case p.bounds.scope.Refuses(root, false, p.bounds.now) == "":
		return nil
	case o.verdict.meaning != moved && !sameAddress(root, o.after.URL):
		return nil
	}
	p.state.Roots = append(p.state.Roots[max(len(p.state.Roots)-maxRoots+1, 0):], root)
	return p.setBounds(ctx)
}

func (p *pass) enterLinks(o *outcome) {
	depth := p.ledger.outlines[o.n].Depth
	for _, l := range o.links {
		if p.site.Depth == 0 && l.kind != linkEmbedded {
			continue
		}
		if n, admitted := p.admit(l, depth, p.arrival(o, l)); admitted && l.date != "" {
			p.hint(n, l.date, o.after.Role)
		}
	}
	for _, url := range o.dropped {
		if n, known := p.ledger.find(int64(scope.Key(url))); known && needsLink(&p.ledger.outlines[n]) {
			p.state.Relink = true
		}
	}
}

// arrival says how the page behind a link has come into view, should it be unknown.
func (p *pass) arrival(o *outcome, l link) store.Arrival {
	switch {
	case l.gained:
		return store.ArrivedFresh
	case o.page.LinksHash != 0 || o.page.Arrival == store.ArrivedQuietly:
		return store.ArrivedQuietly // the link is old, or its page is
	case l.kind == linkEmbedded || o.after.Role != store.RolePage:
		return o.page.Arrival
	case p.quiet > 0 && !p.record.Baseline && p.unfinished || p.visited >= p.site.MaxPages:
		return store.ArrivedQuietly // it may be an old page that we have not come to
	}
	return store.ArrivedBeneath
}
