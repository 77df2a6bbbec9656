package ui

func deliveryRoutes(r router) {
	r.guarded("GET /subscriptions", subscriptionsPage)
	r.guarded("GET /subscriptions/{id}/remove", removeForm)
	r.guarded("POST /subscriptions/{id}/remove", removeSubscription)
	r.guarded("GET /deliveries", deliveriesPage)
	r.guarded("POST /deliveries/{id}/resend", resend)
}

func subscriptionsPage(v *visit) error {
	subscriptions, err := v.Deliveries.Subscriptions(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	public, err := v.Store.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	return v.show("subscriptions", view{"Subscriptions": subscriptions, "Public": len(public) > 0, "CanSubscribe": v.Notifier.Signups.CanSubscribe()})
}

func removeForm(v *visit) error {
	sub, err := v.Deliveries.RemovableSubscription(v.ctx(), v.id("id"))
	if err != nil {
		return err
	}
	return v.show("remove", view{"Address": sub.Name})
}

func removeSubscription(v *visit) error {
	if err := v.Deliveries.RemoveSubscription(v.ctx(), v.id("id")); err != nil {
		return err
	}
	return v.redirect("subscriptions?done=removed")
}

func deliveriesPage(v *visit) error {
	digests, err := v.Deliveries.Digests(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	return v.show("deliveries", view{"Digests": digests})
}

func resend(v *visit) error {
	if err := v.Deliveries.Resend(v.ctx(), v.id("id")); err != nil {
		return err
	}
	return v.redirect("deliveries?done=resent")
}
