package ui

func (u *UI) subscriptions(v *visit) error {
	subscriptions, err := u.Subscriptions(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	public, err := u.Store.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	return v.show("subscriptions", view{"Subscriptions": subscriptions, "Public": len(public) > 0, "CanSubscribe": u.Notifier.CanSubscribe()})
}

func (u *UI) removeForm(v *visit) error {
	sub, err := u.RemovableSubscription(v.ctx(), v.id("id"))
	if err != nil {
		return err
	}
	return v.show("remove", view{"Address": sub.Name})
}

func (u *UI) removeSubscription(v *visit) error {
	if err := u.RemoveSubscription(v.ctx(), v.id("id")); err != nil {
		return err
	}
	return v.redirect("subscriptions?done=removed")
}

func (u *UI) deliveries(v *visit) error {
	digests, err := u.Digests(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	return v.show("deliveries", view{"Digests": digests})
}

func (u *UI) resend(v *visit) error {
	if err := u.Resend(v.ctx(), v.id("id")); err != nil {
		return err
	}
	return v.redirect("deliveries?done=resent")
}
