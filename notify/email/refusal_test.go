package email

import (
	"errors"
	"net"
	"net/textproto"
	"testing"

	"whatsnew/notify/failure"
)

func TestWhoseFaultARefusalIs(t *testing.T) {
	for _, c := range []struct {
		at        stage
		code      int
		text      string
		permanent bool
	}{
		{stageRecipient, 504, "5.5.2 <box>: Helo command rejected: need fully-qualified hostname", false},
		{stageRecipient, 554, "5.7.1 <a@example.org>: Relay access denied", false},
		{stageRecipient, 550, "relay not permitted", false},
		{stageRecipient, 554, "5.7.1 <unknown[192.0.2.1]>: Client host rejected: Access denied", false},
		{stageRecipient, 553, "5.1.8 <news@example.org>: Sender address rejected: Domain not found", false},
		{stageMessage, 550, "5.4.5 Daily user sending limit exceeded.", false},
		{stageMessage, 554, "5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", false},
		{stageMessage, 554, "5.2.252 SendAsDenied; a@example.org not allowed to send as b@example.org", false},
		{stageSender, 550, "no", false},
		{stageRecipient, 450, "4.2.0 Greylisted", false},
		{stageRecipient, 550, "5.1.1 <helo@example.org>: Recipient address rejected: User unknown in relay recipient table", true},
		{stageRecipient, 552, "5.2.2 Mailbox is over quota", true},
		{stageMessage, 552, "5.3.4 Message too big", true},
		{stageMessage, 554, "5.7.1 Message rejected as spam", true},
	} {
		advice, is := errors.AsType[*failure.Error](refusal(c.at, &textproto.Error{Code: c.code, Msg: c.text}))
		if permanent := is && advice.Permanent; permanent != c.permanent {
			t.Errorf("%d %s: permanent is %v", c.code, c.text, permanent)
		}
	}
}

func TestGreetingIsAFullNameOrAnAddress(t *testing.T) {
	for _, c := range []struct{ machine, address, want string }{
		{"box.example.org", "192.0.2.1", "box.example.org"},
		{"box", "192.0.2.1", "[192.0.2.1]"},
		{"box.local", "2001:db8::1", "[IPv6:2001:db8::1]"},
		{"my_box.example.org", "192.0.2.1", "[192.0.2.1]"},
		{"", "192.0.2.1", "[192.0.2.1]"},
	} {
		if got := greeting(c.machine, &net.TCPAddr{IP: net.ParseIP(c.address)}); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
