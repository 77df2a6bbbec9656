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

func TestSudoReadsTheServicesEnvironmentFile(t *testing.T) {
	dir := t.TempDir()
	root := machine{systemFile: write(t, dir+"/config.yaml", "web: {token: '${FROM_FILE}'}"), credentials: dir + "/credstore", root: true}
	_, err := root.load(root.systemFile, "1.0", NeedWeb)
	wantError(t, err, "write FROM_FILE=... in "+dir+"/environment, or load "+dir+"/credstore/FROM_FILE")

	for line, want := range map[string]string{
		`FROM_FILE=a b#c`:             "a b#c",
		" FROM_FILE = it's \r":        "it's",
		`FROM_FILE='a\"$b'`:           `a\"$b`,
		`FROM_FILE="a\"\$b\n" `:       `a"$b\n`,
		"FROM_FILE=a\\\\b\\\nc":       `a\bc`,
		"FROM_FILE=old\nFROM_FILE=x":  "x",
		"FROM_FILE=x\n#FROM_FILE=old": "x",
	} {
		write(t, dir+"/environment", "; ours\nOTHER=\n"+line+"\nLAST=1")
		cfg, err := root.load(root.systemFile, "1.0", NeedWeb)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, line, cfg.Web.Token.Reveal(), want)
	}
}
