package manual

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// Bash returns the completion script for bash. Where it has nothing to offer, bash offers files.
func Bash(app *kong.Application) string {
	var names []string
	var cases strings.Builder
	for _, command := range commands(app) {
		names = append(names, command.Name)
		fmt.Fprintf(&cases, "\t\t%s) options+=' %s' commands=; break ;;\n", command.Name, flagNames(command))
	}
	return fmt.Sprintf(`_%[1]s() {
	local word current=${COMP_WORDS[COMP_CWORD]} options='%[2]s' commands='%[3]s'
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		case $word in
%[4]s		esac
	done
	[[ $current == -* ]] || options=$commands
	mapfile -t COMPREPLY < <(compgen -W "$options" -- "$current")
}
complete -o default -F _%[1]s %[1]s
`, app.Name, flagNames(app.Node), strings.Join(names, " "), &cases)
}

func flagNames(node *kong.Node) string {
	var names []string
	for _, flag := range flags(node) {
		names = append(names, "--"+flag.Name)
	}
	return strings.Join(names, " ")
}

// Zsh returns the completion function for zsh, to be saved in a folder of $fpath.
func Zsh(app *kong.Application) string {
	var names, cases strings.Builder
	for _, command := range commands(app) {
		fmt.Fprintf(&names, "\t%s\n", quote(command.Name+":"+firstSentence(command.Help)))
		fmt.Fprintf(&cases, "\t%s) _arguments $common%s '*:argument:_files' ;;\n", command.Name, zshFlags(command))
	}
	return fmt.Sprintf(`#compdef %s
local curcontext=$curcontext state state_descr line
local -A opt_args
local -a common=(%s ) subcommands=(
%s)
_arguments -C $common '1:command:->command' '*::argument:->argument'
case $state in
command) _describe command subcommands ;;
argument)
	case $words[1] in
%s	esac ;;
esac
`, app.Name, zshFlags(app.Node), &names, &cases)
}

func zshFlags(node *kong.Node) string {
	var b strings.Builder
	for _, flag := range flags(node) {
		help := strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`).Replace(firstSentence(flag.Help))
		spec := fmt.Sprintf("--%s[%s]", flag.Name, help)
		if takesValue(flag) {
			spec = fmt.Sprintf("*--%s=[%s]:%s:_files", flag.Name, help, flag.Name)
		}
		b.WriteString(" " + quote(spec))
	}
	return b.String()
}

// Fish returns the completions for fish.
func Fish(app *kong.Application) string {
	var b strings.Builder
	complete := func(options, help string) {
		fmt.Fprintf(&b, "complete -c %s %s -d %s\n", app.Name, options,
			quote(strings.ReplaceAll(firstSentence(help), `\`, `\\`)))
	}
	completeFlags := func(condition string, node *kong.Node) {
		for _, flag := range flags(node) {
			options := condition + "-l " + flag.Name
			if takesValue(flag) {
				options += " -r"
			}
			complete(options, flag.Help)
		}
	}
	completeFlags("", app.Node)
	for _, command := range commands(app) {
		complete("-n __fish_use_subcommand -f -a "+command.Name, command.Help)
		completeFlags(fmt.Sprintf("-n '__fish_seen_subcommand_from %s' ", command.Name), command)
	}
	return b.String()
}

func takesValue(flag *kong.Flag) bool { return !flag.IsBool() && !flag.IsCounter() }

func firstSentence(help string) string {
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(help), " "), ". ")
	return strings.TrimSuffix(sentence, ".")
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
