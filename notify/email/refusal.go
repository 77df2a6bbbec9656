package email

import (
	"fmt"
	"net/textproto"
	"regexp"
	"sync"

	"whatsnew/monitor/text"
	"whatsnew/notify/failure"
)

// stage is the part of a mail transaction that a server refused.
type stage string

const (
	stageSender    stage = "sender"
	stageRecipient stage = "recipient"
	stageMessage   stage = "message"
)

// serverTrouble tells a refusal that is about us, and not about this recipient or message.
// Postfix and Exim hold back such a refusal until RCPT, and Microsoft 365 until DATA.
type serverTrouble struct {
	stage   stage // "": any
	pattern *regexp.Regexp
	hint    string
}

// serverTroubles are tried in order on a reply's code and text. Codes such as 5.7.1 are those of RFC 3463.
var serverTroubles = sync.OnceValue(func() []serverTrouble {
	match := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?is)` + pattern) }
	return []serverTrouble{
		{"", match(`\b(helo|ehlo)\b`), "set smtp.helo to this machine's full name"},
		{"", match(`^530 |relay(ing)? (access )?(is )?(denied|not (permitted|allowed))|(unable to|not|cannot) relay\b|` +
			`authenticat\w+ (is )?required|not authenticated`), "check that smtp.username may send through it"},
		{"", match(`^\d+ 5\.4\.5 |(sending|submission|daily|hourly|rate) ?(quota|limit)`), ""},
		{"", match(`^\d+ 5\.(1\.[78]|7\.60) |sender (address|verify)|SendAsDenied`), "check smtp.from"},
		{"", match(`^\d+ 5\.3\.[0-35] |^50[0234] `), ""}, // the mail system, or the protocol
		{stageRecipient, match(`^\d+ 5\.7\.\d+ `), ""},   // policy, such as a refused client
		{stageSender, match(``), ""},
	}
})

// addressInReply matches what a reply quotes of the recipient, whose words say nothing of the cause.
var addressInReply = text.Pattern(`\S+@\S+`)

// refusal returns the error for a server's reply. It is permanent only if the fault lies
// with the recipient or the message; otherwise the digest waits until the trouble is over.
func refusal(at stage, reply *textproto.Error) error {
	said := fmt.Sprintf("%d %s", reply.Code, reply.Msg)
	for _, trouble := range serverTroubles() {
		if trouble.stage != "" && trouble.stage != at ||
			!trouble.pattern.MatchString(addressInReply().ReplaceAllString(said, "")) {
			continue
		}
		if trouble.hint != "" {
			said += "; " + trouble.hint
		}
		if at == stageSender {
			return fmt.Errorf("the mail server refused the sender: %s", said)
		}
		return fmt.Errorf("the mail server takes no mail from us: %s", said)
	}
	return &failure.Error{Cause: fmt.Errorf("the mail server refused the %s: %s", at, said), Permanent: reply.Code >= 500}
}
