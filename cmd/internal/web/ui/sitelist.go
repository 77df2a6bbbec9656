package ui

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"whatsnew/cmd/internal/service"
)

func siteListRoutes(r router) {
	r.guarded("GET /sites", sitesPage)
	r.guarded("POST /sites", actOnSites)
	r.guarded("GET "+UploadPath, importForm)
	r.guarded("POST "+UploadPath, importSites)
}

func sitesPage(v *visit) error {
	overview, err := v.Sites.Overview(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	return v.show("sites", view{"Sites": overview})
}

// actOnSites checks, pauses, resumes or deletes the sites that are ticked. It passes over
// those that can't be, and says how many they are.
func actOnSites(v *visit) error {
	sites, err := tickedSites(v)
	if err != nil {
		return err
	}
	action, ticked := v.form("action"), len(sites)
	sites = slices.DeleteFunc(sites, func(s service.Site) bool {
		return action != "check" && !s.Editable() || action != "delete" && !s.Scheduled()
	})
	switch {
	case ticked == 0:
		err = service.Refuse(http.StatusBadRequest, "tick the sites first")
	case len(sites) == 0:
		err = service.Refuse(http.StatusConflict, "those sites can only be changed in the configuration file")
	case action == "check":
		err = v.Editor.CheckNow(v.ctx(), sites...)
	case action == "pause" || action == "resume":
		err = v.Editor.Pause(v.ctx(), action == "pause", sites...)
	case action == "delete" && v.form("confirmed") == "":
		return v.show("delete", view{"Sites": sites})
	case action == "delete":
		err = v.Editor.Delete(v.ctx(), sites...)
	default:
		err = service.Refuse(http.StatusBadRequest, "choose check, pause, resume or delete")
	}
	if err != nil {
		return sitesPage(v.refusing(err))
	}
	query := maps.Clone(v.Query)
	query.Set("done", fmt.Sprint(action, " ", len(sites), " ", ticked-len(sites)))
	return v.redirect("sites?%s", query.Encode())
}

// tickedSites returns the sites that the form names or, with all, those that the list's filters match.
func tickedSites(v *visit) ([]service.Site, error) {
	if v.form("all") != "" {
		return v.Sites.Matching(v.ctx(), v.Query)
	}
	ticked := map[string]bool{}
	for _, id := range v.request.PostForm["site"] {
		ticked[id] = true
	}
	sites, err := v.Sites.All(v.ctx())
	return slices.DeleteFunc(sites, func(s service.Site) bool { return !ticked[strconv.FormatInt(s.ID, 10)] }), err
}

// doneToSites words what actOnSites has put in the parameter done, or returns "".
func doneToSites(done string) string {
	var (
		action        string
		sites, passed int
	)
	_, err := fmt.Sscan(done, &action, &sites, &passed)
	verb := map[string]string{"check": "Checking", "pause": "Paused", "resume": "Resumed", "delete": "Deleted"}[action]
	switch {
	case err != nil || verb == "":
		return ""
	case passed > 0:
		return fmt.Sprintf("%s %s. %s can only be changed in the configuration file.",
			verb, count(sites, "site"), count(passed, "other"))
	}
	return fmt.Sprintf("%s %s.", verb, count(sites, "site"))
}
