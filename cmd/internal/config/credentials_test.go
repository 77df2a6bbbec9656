package config

import "testing"

func TestSudoFindsTheServicesCredentials(t *testing.T) {
	t.Setenv("CREDENTIALS_DIRECTORY", "")
	const text = "database: postgres://u:${STORED_PASSWORD}@db/news"
	dir := t.TempDir()
	write(t, dir+"/credstore/STORED_PASSWORD", "s3cret\n")
	root := machine{systemFile: write(t, dir+"/config.yaml", text), credentials: dir + "/credstore", root: true}
	cfg, err := root.load(root.systemFile, "1.0", 0)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "database", cfg.Database.Reveal(), "postgres://u:s3cret@db/news")

	_, err = root.load(write(t, dir+"/other.yaml", text), "1.0", 0)
	wantError(t, err, "${STORED_PASSWORD} is not set")
}
