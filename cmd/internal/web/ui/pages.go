package ui

import (
	"net/url"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/reply"
)

func pageRoutes(r router) {
	r.guarded("GET /search", searchPage)
	r.guarded("GET /pages/{id}", ofPage(historyPage))
	r.guarded("GET /pages/{id}/at", ofPage(proofPage))
	r.guarded("GET /pages/{id}/versions/{version}", ofPage(versionPage))
	r.guarded("GET /pages/{id}/versions/{version}/raw", ofPage(downloadVersion))
}

func historyPage(v *visit, page service.Page) error {
	versions, err := v.History.Versions(v.ctx(), page, url.Values{
		"minor": v.Query["minor"], "cursor": v.Query["cursor"], "limit": {"15"},
	})
	if err != nil {
		return err
	}
	var comparison *service.Comparison
	if page.Version > 0 {
		// The list of versions is of use even when two of them can't be compared.
		comparison, err = v.History.Compare(v.ctx(), page, v.Query)
	}
	v.refusing(err)
	addresses, err := v.Moves.OtherAddresses(v.ctx(), page)
	if err != nil {
		return err
	}
	values, err := v.Sites.Values(v.ctx(), page.Of, page.ID)
	if err != nil {
		return err
	}
	return v.show("history", view{
		"Page": page, "Versions": versions, "Comparison": comparison, "Addresses": addresses, "Values": values,
	})
}

func versionPage(v *visit, page service.Page) error {
	return showVersion(v, page, v.id("version"), nil)
}

func proofPage(v *visit, page service.Page) error {
	proof, err := v.Proofs.At(v.ctx(), page, v.Query.Get("date"))
	if err != nil {
		return historyPage(v.refusing(err), page)
	}
	return showVersion(v, proof.Page, int64(proof.Version.Number), proof)
}

func showVersion(v *visit, page service.Page, number int64, proof *service.Proof) error {
	text, err := v.History.Text(v.ctx(), page, number, v.Query)
	if err != nil && text.Number == 0 { // one that is there and can't be read can still be downloaded
		return err
	}
	return v.refusing(err).show("version", view{"Page": page, "Version": text, "Proof": proof})
}

func downloadVersion(v *visit, page service.Page) error {
	file, err := v.History.File(v.ctx(), page, v.id("version"))
	if err == nil {
		reply.Download(v.writer, file)
	}
	return err
}
