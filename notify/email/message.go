package email

import (
	"bytes"
	"net/mail"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"golang.org/x/net/idna"
)

// Message is a letter addressed to one reader.
type Message struct {
	Letter
	Footer
	To   string
	ID   string // the left half of Message-ID
	List string // the first label of List-Id; "" for a mail that is no digest
	Date time.Time
}

// encode returns the message as it goes over the wire.
func (m Message) encode(from, to *mail.Address) ([]byte, error) {
	footer, err := render("footer", m.Footer)
	if err != nil {
		return nil, err
	}
	domain := strings.Trim(from.Address[strings.LastIndexByte(from.Address, '@')+1:], "[]")

	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	msg.FromMailAddress(from)
	msg.ToMailAddress(to)
	msg.Subject(strings.ReplaceAll(m.Subject, "=?", "= ?")) // or a title could pass for an RFC 2047 encoded word
	msg.SetDateWithValue(m.Date)
	msg.SetMessageIDWithValue(m.ID + "@" + domain)
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetGenHeader("X-Auto-Response-Suppress", "OOF, AutoReply") // Exchange's own form of the above
	if m.List != "" {
		msg.SetGenHeaderPreformatted("List-Id", "whatsnew <"+m.List+".whatsnew."+domain+">")
	}
	if m.UnsubscribeURL != "" {
		msg.SetGenHeaderPreformatted("List-Unsubscribe", "<"+m.UnsubscribeURL+">")
		msg.SetListUnsubscribePost()
	}
	msg.SetBodyString(gomail.TypeTextPlain, m.Text+m.text())
	msg.AddAlternativeString(gomail.TypeTextHTML, m.HTML+footer)
	for _, file := range m.Pictures {
		msg.EmbedReadSeeker(file.Name, bytes.NewReader(file.Content), gomail.WithFileContentType(gomail.ContentType(file.Type)))
	}
	if file := m.Attachment; file.Name != "" {
		msg.AttachReadSeeker(file.Name, bytes.NewReader(file.Content), gomail.WithFileContentType(gomail.ContentType(file.Type)))
	}
	var wire bytes.Buffer
	_, err = msg.WriteTo(&wire)
	return wire.Bytes(), err
}

// wireAddress reads an address and spells its domain in ASCII, which every server takes.
func wireAddress(text string) (*mail.Address, error) {
	address, err := ParseAddress(text)
	if err != nil {
		return nil, err
	}
	at := strings.LastIndexByte(address.Address, '@') + 1
	if domain, err := idna.Lookup.ToASCII(address.Address[at:]); err == nil {
		address.Address = address.Address[:at] + domain
	}
	return address, nil
}

// path gives an address as MAIL and RCPT take it.
func path(address *mail.Address) string { return (&mail.Address{Address: address.Address}).String() }
