package api

import (
	"net/http"

	"whatsnew/cmd/internal/service"
)

func deliveryRoutes(s *service.Service) []Route {
	return []Route{
		get("/subscriptions", list("subscriptions", s.Deliveries.Subscriptions)),
		{http.MethodDelete, "/subscriptions/{id}", http.StatusNoContent, act(s.Deliveries.RemoveSubscription)},
		get("/digests", list("digests", s.Deliveries.Digests)),
		{http.MethodPost, "/digests/{id}/resend", http.StatusAccepted, act(s.Deliveries.Resend)},
	}
}
