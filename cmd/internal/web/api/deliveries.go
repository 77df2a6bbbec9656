package api

import (
	"net/http"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/reply"
)

func deliveryRoutes(s *service.Service) []Route {
	ds := s.Deliveries
	return []Route{
		get("/subscriptions", list("subscriptions", ds.Subscriptions)),
		{http.MethodPost, "/subscriptions", http.StatusCreated, func(r *http.Request) (any, error) {
			keys, err := readKeys(r)
			if err != nil {
				return nil, err
			}
			return ds.AddSubscription(r.Context(), keys)
		}},
		get("/subscriptions/{id}", func(r *http.Request) (any, error) { return ds.Subscription(r.Context(), reply.PathID(r, "id")) }),
		{http.MethodPatch, "/subscriptions/{id}", http.StatusOK, func(r *http.Request) (any, error) {
			patch, err := readKeys(r)
			if err != nil {
				return nil, err
			}
			return ds.EditSubscription(r.Context(), reply.PathID(r, "id"), patch)
		}},
		{http.MethodDelete, "/subscriptions/{id}", http.StatusNoContent, act(ds.RemoveSubscription)},
		{http.MethodPost, "/subscriptions/{id}/test", http.StatusNoContent, act(ds.TestSubscription)},

		get("/digests", list("digests", ds.Digests)),
		{http.MethodPost, "/digests/resend", http.StatusAccepted, func(r *http.Request) (any, error) {
			return nil, ds.ResendAll(r.Context(), r.URL.Query())
		}},
		{http.MethodPost, "/digests/{id}/resend", http.StatusAccepted, act(ds.Resend)},
		{http.MethodPost, "/digests/{id}/discard", http.StatusNoContent, act(ds.Discard)},
	}
}
