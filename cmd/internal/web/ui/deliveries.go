package ui

import (
	"context"
	"net/url"
)

func deliveryRoutes(r router) {
	ds := r.ui.Deliveries
	r.guarded("GET /subscriptions", subscriptionsPage)
	r.guarded("GET /subscriptions/new", newSubscriptionPage)
	r.guarded("POST /subscriptions/new", submitSubscription)
	r.guarded("GET /subscriptions/{id}/edit", editSubscriptionPage)
	r.guarded("POST /subscriptions/{id}/edit", submitSubscription)
	r.guarded("POST /subscriptions/{id}/test", actOn(ds.TestSubscription, subscriptionsPage, "subscriptions", "tested"))
	r.guarded("GET /subscriptions/{id}/remove", removeForm)
	r.guarded("POST /subscriptions/{id}/remove", actOn(ds.RemoveSubscription, subscriptionsPage, "subscriptions", "removed"))

	r.guarded("GET /deliveries", deliveriesPage)
	r.guarded("POST /deliveries/resend", resendAll)
	r.guarded("POST /deliveries/{id}/resend", actOn(ds.Resend, deliveriesPage, "deliveries", "resent"))
	r.guarded("POST /deliveries/{id}/retry", actOn(ds.Retry, deliveriesPage, "deliveries", "resent"))
	r.guarded("POST /deliveries/{id}/discard", actOn(ds.Discard, deliveriesPage, "deliveries", "discarded"))
}

// doneToSubscriptions confirms an action on a subscription or a digest.
func doneToSubscriptions(done string) string {
	return map[string]string{
		"back":       "You are subscribed again.",
		"subscribed": "The subscription is added, and gets what changes from now on. Test sends it a sample.",
		"tested":     "The sample was sent.",
		"removed":    "The subscription is removed.",
		"resent":     "The digest will be sent again in a moment.",
		"resent-all": "The digests will be tried again in a moment. One whose changes have all been deleted is dropped.",
		"discarded":  "The digest is discarded.",
	}[done]
}

// actOn returns the handler of a button in a list. It leads back to the list, which says what came of it.
func actOn(do func(context.Context, int64) error, list handler, path, done string) handler {
	return func(v *visit) error {
		if err := do(v.ctx(), v.id("id")); err != nil {
			return list(refusedAt(v, path, err))
		}
		return backTo(v, path, done)
	}
}

// refusedAt is refusing for a list that is shown under a button's address: its links must lead to the list's own.
func refusedAt(v *visit, path string, err error) *visit {
	v.shownAs = path
	return v.refusing(err)
}

// backTo leads to a list, filtered as it was.
func backTo(v *visit, path, done string) error {
	query := url.Values{"done": {done}}
	for _, name := range []string{"q", "subscription", "unsent"} {
		if value := v.Query.Get(name); value != "" {
			query.Set(name, value)
		}
	}
	return v.redirect("%s?%s", path, query.Encode())
}

func subscriptionsPage(v *visit) error {
	subscriptions, err := v.Deliveries.Subscriptions(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	public, err := v.Notifier.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	return v.show("subscriptions", view{
		"Subscriptions": subscriptions, "Public": len(public) > 0, "CanSubscribe": v.Notifier.Signups.CanSubscribe(),
	})
}

func removeForm(v *visit) error {
	subscription, err := v.Deliveries.Subscription(v.ctx(), v.id("id"))
	if err == nil {
		err = subscription.RequireRemovable()
	}
	if err != nil {
		return err
	}
	return v.show("remove", view{"Subscription": subscription})
}

func deliveriesPage(v *visit) error {
	digests, err := v.Deliveries.Digests(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	unsent, err := v.Deliveries.Digests(v.ctx(),
		url.Values{"subscription": v.Query["subscription"], "unsent": {"true"}, "limit": {"1"}})
	if err != nil {
		return err
	}
	return v.show("deliveries", view{"Digests": digests, "AnyUnsent": len(unsent.Items) > 0})
}

func resendAll(v *visit) error {
	if err := v.Deliveries.ResendAll(v.ctx(), v.Query); err != nil {
		return deliveriesPage(refusedAt(v, "deliveries", err))
	}
	return backTo(v, "deliveries", "resent-all")
}
