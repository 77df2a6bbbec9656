package manual

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

type checkCommand struct {
	Depth  int      `help:"How deep [levels]: it's 20. More here."`
	JSON   bool     `help:"Print JSON."`
	Secret bool     `hidden:""`
	Sites  []string `arg:"" optional:"" help:"Sites to visit."`
}

func (checkCommand) Help() string { return ".hidden files stay.\n\nExample:\n  tool check --depth 1" }

func model(t *testing.T) *kong.Application {
	t.Helper()
	var cli struct {
		Config string       `help:"The file."`
		Check  checkCommand `cmd:"" help:"Visit a site's pages."`
		Chart  struct{}     `cmd:"" help:"Draw."`
		Cheat  struct{}     `cmd:"" hidden:""`
	}
	parser, err := kong.New(&cli, kong.Name("tool"), kong.Description("does things"))
	if err != nil {
		t.Fatal(err)
	}
	return parser.Model
}

func TestManPage(t *testing.T) {
	page := Man(model(t), "1.0", "2026-01-02", Section{"EXIT STATUS", [][2]string{{"2", "Bad usage."}}})
	for _, want := range []string{
		"tool \\- does things\n", `\fB\-\-depth=INT\fR`, `Visit a site\(aqs pages.`, "\n\\&.hidden files",
		".nf\nExample:\n  tool check \\-\\-depth 1\n.fi\n", "Sites to visit.", ".SH \"EXIT STATUS\"\n.TP\n\\fB2\\fR\nBad usage.\n",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
	if strings.Contains(page, "secret") || strings.Contains(page, "cheat") {
		t.Errorf("what is hidden shows in:\n%s", page)
	}
}

func TestBashCompletes(t *testing.T) {
	for typed, want := range map[string]string{
		"ch":                 "check chart",
		"--c":                "--config",
		"check --":           "--help --config --depth --json",
		"chart --d":          "",
		"--config f check c": "",
	} {
		script := Bash(model(t)) + "COMP_WORDS=(tool " + typed + `); COMP_CWORD=$((${#COMP_WORDS[@]}-1)); _tool; echo "${COMPREPLY[*]}"`
		if got := shell(t, "bash", "-c", script); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestFishCompletes(t *testing.T) {
	got := shell(t, "fish", "--no-config", "-c", Fish(model(t))+"complete -C 'tool check --d'")
	if want := "--depth\tHow deep [levels]: it's 20"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestZshPassesACommandItsFlags(t *testing.T) {
	// The real _arguments works only inside a line editor.
	const stand = `_arguments() { state=argument; print -rl -- "$@" }; words=(check)` + "\n"
	got := shell(t, "zsh", "-f", "-c", stand+Zsh(model(t)))
	if want := `*--depth=[How deep \[levels\]: it's 20]:depth:_files`; !strings.Contains(got, want) {
		t.Errorf("no %q in:\n%s", want, got)
	}
}

func shell(t *testing.T, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("%s is not installed", name)
	}
	output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return strings.TrimSpace(string(output))
}
