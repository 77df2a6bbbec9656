package main

import (
	"fmt"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

func TestImportedSitesWatchWhatTheOtherToolDid(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	app.Write("urls.yaml", "name: Shop\nurl: "+site.URL+"/shop\nfilter: [{element-by-id: price}, html2text]\n---\nname: Disk\ncommand: df\n")
	result := app.Run("import", "urls.yaml")
	if result.Code != 0 || !strings.Contains(result.Stderr, "Disk: not imported") {
		t.Fatalf("got %+v", result)
	}
	app.Write("config.yaml", fmt.Sprintf("database: %q\ndefaults: {delay: 0}\n%s", app.Database(), result.Stdout))
	app.Config = nil
	app.OK("validate")
	var added []string
	for visit, price := range []int{10, 10, 12} {
		site.Page("/shop", "Shop", rig.Sentence(0, visit), fmt.Sprintf(`<b id="price">%d euros</b>`, price), rig.Link("/shop/more"))
		for _, change := range app.Check().Changes {
			added = append(added, change.Added...)
		}
	}
	if fmt.Sprint(added) != "[12 euros]" || site.Count("/shop/more") > 0 {
		t.Errorf("the news is %q, after the requests %v", added, site.Requests())
	}

	app.Write("urls.yaml", "command: df\n")
	app.Fails(1, "nothing could be imported", "import", "urls.yaml")
	app.Fails(2, "missing.csv: no such file", "import", "missing.csv")
}
