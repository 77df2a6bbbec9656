package notify

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

	"whatsnew/notify/digest"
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
	if !t.filter.Public { // they can name pages that are not for the public
		a.MaxMentions = digest.MaxMentions
	}
	var err error
	if a.Settlements, err = as.store.Owed(ctx, t.stored.ID); err != nil {
		return false, err
	}
	if len(a.Settlements)+len(t.stored.Valueless) == 0 && t.stored.NextAt == nil {
		return false, nil
	}
	changes, err := as.wantedOf(ctx, t.filter, a.Settlements)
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
		for i, part := range parts {
			a.Digests = append(a.Digests, store.Digest{ChangeIDs: idsOf(part), Part: i + 1, Parts: len(parts)})
		}
	}
	if len(t.stored.Valueless) > 0 {
		a.Digests = append(a.Digests, store.Digest{Valueless: t.stored.Valueless, Part: 1, Parts: 1})
	}
	for i := range a.Digests {
		a.Digests[i].MessageID, a.Digests[i].GiveUpAt = newMessageID(), now.Add(retryFor)
	}
	return as.store.Assemble(ctx, a)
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

// wantedOf returns those changes of the settlements that pass a filter.
func (as *assembler) wantedOf(ctx context.Context, f filter, settlements []int64) ([]store.Change, error) {
	if len(settlements) == 0 {
		return nil, nil
	}
	return as.wanted.get(func() ([]store.Change, error) {
		changes, err := as.owed.get(
			func() ([]store.Change, error) { return as.store.ChangesOfSettlements(ctx, settlements) }, settlements)
		if err != nil {
			return nil, err
		}
		wanted, cut := map[int64]bool{}, map[int64]store.Change{}
		for _, change := range changes {
			if f.needsWholeText(change) {
				cut[change.ID] = change
			} else {
				wanted[change.ID] = f.wants(change)
			}
		}
		if len(cut) > 0 {
			err = as.store.ReadWholeTexts(ctx, slices.Collect(maps.Keys(cut)), func(id int64, whole string) {
				change := cut[id]
				change.WholeText = whole
				wanted[id] = f.wants(change)
			})
		}
		return slices.DeleteFunc(slices.Clone(changes), func(change store.Change) bool { return !wanted[change.ID] }), err
	}, settlements, f)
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
