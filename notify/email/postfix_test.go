package email_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"whatsnew/notify/email"
	"whatsnew/notify/mailtest"
)

// postfixMain has every message held in the queue, and no transport that could relay one.
const postfixMain = `compatibility_level = 3.6
queue_directory = $config_directory/queue
data_directory = $config_directory/data
maillog_file = $config_directory/log
maillog_file_prefixes = /
myhostname = mail.example.org
mydestination =
mynetworks =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
alias_maps =
smtpd_peername_lookup = no
smtpd_tls_security_level = encrypt
smtpd_tls_chain_files = $config_directory/chain.pem
smtpd_sasl_auth_enable = yes
smtpd_sasl_local_domain = example.org
smtpd_helo_required = yes
smtpd_helo_restrictions = reject_invalid_helo_hostname, reject_non_fqdn_helo_hostname
smtpd_relay_restrictions = permit_sasl_authenticated, reject_unauth_destination
smtpd_recipient_restrictions = check_recipient_access inline:{ {nobody@example.org = 550 5.1.1 User unknown} }
smtpd_data_restrictions = check_client_access static:HOLD
`

const postfixMaster = `%s inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
rewrite unix - - n - - trivial-rewrite
tlsmgr unix - - n 1000? 1 tlsmgr
anvil unix - - n - 1 anvil
proxymap unix - - n - - proxymap
postlog unix-dgram n - n - 1 postlogd
`

// startPostfix starts a private Postfix on loopback, and returns the settings that reach it and its folder.
func startPostfix(t *testing.T) (email.Settings, string) {
	t.Helper()
	if _, err := os.Stat("/usr/sbin/postfix"); os.Geteuid() != 0 || err != nil && os.Getenv("CI") == "" {
		t.Skip("this needs root, and Debian's postfix, sasl2-bin and libsasl2-modules")
	}
	dir := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(input, program string, args ...string) {
		t.Helper()
		command := exec.Command("/usr/sbin/"+program, args...) //nolint:noctx // stopping comes after the test's context has ended
		command.Stdin = strings.NewReader(input)
		if output, err := command.CombinedOutput(); err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			t.Fatalf("%s: %v\n%s%s", program, err, output, log)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	address := listener.Addr().(*net.TCPAddr)
	must(listener.Close())

	chain, caFile := mailtest.Chain(t)
	users := filepath.Join(dir, "users")
	for _, folder := range []string{"queue", "sasl"} {
		must(os.Mkdir(filepath.Join(dir, folder), 0o755))
	}
	for name, content := range map[string]string{
		"main.cf":         postfixMain + "cyrus_sasl_config_path = $config_directory/sasl\n",
		"master.cf":       fmt.Sprintf(postfixMaster, address),
		"chain.pem":       chain,
		"sasl/smtpd.conf": "pwcheck_method: auxprop\nauxprop_plugin: sasldb\nmech_list: PLAIN LOGIN\nsasldb_path: " + users + "\n",
	} {
		must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	run("correct horse", "saslpasswd2", "-p", "-c", "-f", users, "-u", "example.org", "postie")
	for _, path := range []string{filepath.Dir(dir), dir, users} {
		must(os.Chmod(path, 0o755)) // smtpd runs as another user
	}
	run("", "postfix", "-c", dir, "start") // returns once it listens
	t.Cleanup(func() { run("", "postfix", "-c", dir, "abort") })
	return email.Settings{
		Host: "127.0.0.1", Port: address.Port, TLS: email.StartTLS, CAFile: caFile,
		Username: "postie", Password: "correct horse", From: "news@example.org",
	}, dir
}

func TestPostfix(t *testing.T) {
	t.Parallel()
	settings, dir := startPostfix(t)
	if err := newSender(t, settings).Send(t.Context(), hello(reader)); err != nil {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		t.Fatalf("%v\n%s", err, log)
	}
	if err := newSender(t, settings).Send(t.Context(), hello("nobody@example.org")); !isPermanent(err) {
		t.Errorf("an unknown recipient: %v", err)
	}
	for want, spoil := range map[string]func(*email.Settings){
		"set smtp.helo":                   func(s *email.Settings) { s.HELO = "box" },
		"Relay access denied":             func(s *email.Settings) { s.Username = "" },
		"smtp.username and smtp.password": func(s *email.Settings) { s.Password = "incorrect horse" },
	} {
		spoilt := settings
		spoil(&spoilt)
		if err := newSender(t, spoilt).Send(t.Context(), hello(reader)); isPermanent(err) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}

	held, _ := filepath.Glob(filepath.Join(dir, "queue", "hold", "*"))
	if len(held) != 1 {
		t.Fatalf("the queue holds %q", held)
	}
	message, err := os.ReadFile(held[0])
	for _, want := range []string{"with ESMTPSA", "Subject: Hello"} { // RFC 3848: encrypted and signed in
		if !strings.Contains(string(message), want) {
			t.Errorf("no %q in %q, %v", want, message, err)
		}
	}
}
