package notify

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"whatsnew/store"
)

// assembler turns what subscriptions are owed into digests.
type assembler struct {
	store *store.Store

	// What subscribers with the same wishes share.
	owed   memo[[]store.Change]
	wanted memo[[]store.Change]
}

// assemble turns what a subscription is owed into digests, if its time has come, and
// reports whether there are any. minGap is the least time between unscheduled mails.
func (as *assembler) assemble(ctx context.Context, t *target, now time.Time, minGap time.Duration) (bool, error) {
	if t.stored.NextAt != nil && t.stored.NextAt.After(now) {
		return false, nil
	}
	a := store.Assembly{Subscription: t.stored, At: now, NextAt: t.nextAfter(now), MinGap: minGap}
	var err error
	if a.Settlements, err = as.store.Owed(ctx, t.stored.ID); err != nil || len(a.Settlements) == 0 && t.stored.NextAt == nil {
		return false, err
	}
	changes, err := as.wantedOf(ctx, t, a.Settlements)
	if err != nil {
		return false, err
	}
	if len(changes) > 0 {
		parts := [][]store.Change{changes}
		if t.Email == "" {
			if parts, err = t.Webhook.Split(changes); err != nil {
				return false, err
			}
		}
		for _, part := range parts {
			a.Digests = append(a.Digests, store.Digest{MessageID: newMessageID(), ChangeIDs: idsOf(part), GiveUpAt: now.Add(retryFor)})
		}
	}
	committed, err := as.store.Assemble(ctx, a)
	return committed && len(a.Digests) > 0, err
}

// nextAfter returns when the schedule fires next. Times missed while nothing ran are
// skipped, and @every keeps its rhythm however late it was served.
func (t *target) nextAfter(now time.Time) *time.Time {
	if t.stored.NextAt != nil {
		if next := nextTime(t.Schedule, *t.stored.NextAt); next != nil && next.After(now) {
			return next
		}
	}
	return nextTime(t.Schedule, now)
}

// wantedOf returns those changes of the settlements that pass a subscription's filters.
func (as *assembler) wantedOf(ctx context.Context, t *target, settlements []int64) ([]store.Change, error) {
	if len(settlements) == 0 {
		return nil, nil
	}
	return as.wanted.get(func() ([]store.Change, error) {
		changes, err := as.owed.get(func() ([]store.Change, error) { return as.store.ChangesOfSettlements(ctx, settlements) }, settlements)
		if err != nil {
			return nil, err
		}
		wanted := map[int64]bool{}
		var unsure []int64 // a keyword may be in the text that was cut
		for _, change := range changes {
			switch {
			case !t.wantsSite(change.SiteID) || !t.wantsKind(change.Kind):
			case change.Kind.IsHealth() || len(t.keywords) == 0 || t.keywords.In(change.Title) || slices.ContainsFunc(change.Edits, t.keywords.InEdit):
				wanted[change.ID] = true
			case change.Truncated:
				unsure = append(unsure, change.ID)
			}
		}
		if len(unsure) > 0 {
			err = as.store.ReadWholeTexts(ctx, unsure, func(id int64, text string) { wanted[id] = t.keywords.In(text) })
		}
		return slices.DeleteFunc(slices.Clone(changes), func(change store.Change) bool { return !wanted[change.ID] }), err
	}, settlements, t.Kinds, t.keywords, t.NoHealth, t.publicSites())
}

func (t *target) wantsKind(kind store.Kind) bool {
	if kind.IsHealth() {
		return !t.NoHealth
	}
	return len(t.Kinds) == 0 || slices.Contains(t.Kinds, kind) || kind == store.KindSitewide && slices.Contains(t.Kinds, store.KindChanged)
}

// wantsSite is asked of changes that were owed. A subscription from a file keeps those
// through edits; one from the web loses those of a site that is no longer public or chosen.
func (t *target) wantsSite(id int64) bool {
	return t.stored.Source != store.FromWeb || slices.Contains(t.stored.SiteIDs, id)
}

// publicSites is what wantsSite depends on.
func (t *target) publicSites() []int64 {
	if t.stored.Source != store.FromWeb {
		return nil
	}
	return append([]int64{}, t.stored.SiteIDs...)
}

func idsOf(changes []store.Change) []int64 {
	ids := make([]int64, len(changes))
	for i, change := range changes {
		ids[i] = change.ID
	}
	return ids
}

// newMessageID has no full stop, which Standard Webhooks forbids in an id.
func newMessageID() string { return "msg_" + strings.ToLower(rand.Text()) }
