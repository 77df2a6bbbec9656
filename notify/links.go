package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"whatsnew/notify/digest"
	"whatsnew/notify/email"
	"whatsnew/store"
)

// ErrBadLink says that a link was not made here, has expired, or leads to what is gone.
var ErrBadLink = errors.New("this link is not valid, or no longer")

// purpose is what a link lets its holder do. Its first word is the first segment of the link's path.
type purpose string

// Each link holds two numbers.
const (
	toChange      purpose = "change"        // the first and last change of a run on one page, while they are public
	toAnyChange   purpose = "change always" // the same, for someone whom the operator trusts
	toConfirm     purpose = "confirm"       // a signup and its recipient
	toManage      purpose = "manage"        // a subscription and its recipient
	toUnsubscribe purpose = "unsubscribe"   // the same
)

const macSize = 16

// Links makes and opens the signed links in digests and feeds.
type Links struct {
	registry *Registry
	key      atomic.Pointer[signer]
}

// signer makes and checks the tokens in links.
type signer []byte

func (l *Links) signer(ctx context.Context) (signer, error) {
	if key := l.key.Load(); key != nil {
		return *key, nil
	}
	secrets, err := l.registry.store.WebSecrets(ctx)
	if err != nil {
		return nil, err
	}
	key := signer(secrets.Key)
	l.key.Store(&key)
	return key, nil
}

// token has only letters and digits, so no mail program takes part of it for punctuation.
func (s signer) token(p purpose, a, b int64) string {
	numbers := binary.AppendVarint(binary.AppendVarint(nil, a), b)
	mac := hmac.New(sha256.New, s)
	mac.Write([]byte("link " + p + " "))
	mac.Write(numbers)
	return strings.ToLower(
		base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(append(numbers, mac.Sum(nil)[:macSize]...)))
}

func (s signer) link(baseURL string, p purpose, a, b int64) string {
	segment, _, _ := strings.Cut(string(p), " ")
	return baseURL + "/" + segment + "/" + s.token(p, a, b)
}

func (s signer) open(p purpose, token string) (a, b int64, err error) {
	// Whatever is read from a malformed token fails the comparison.
	decoded, _ := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(token))
	a, size := binary.Varint(decoded)
	b, _ = binary.Varint(decoded[max(0, size):])
	if !hmac.Equal([]byte(token), []byte(s.token(p, a, b))) {
		return 0, 0, ErrBadLink
	}
	return a, b, nil
}

func (l *Links) open(ctx context.Context, p purpose, token string) (a, b int64, err error) {
	key, err := l.signer(ctx)
	if err != nil {
		return 0, 0, err
	}
	return key.open(p, token)
}

func (s signer) footer(baseURL string, sub store.Subscription) email.Footer {
	recipient := recipientNumber(sub.Recipient)
	footer := email.Footer{UnsubscribeURL: s.link(baseURL, toUnsubscribe, sub.ID, recipient)}
	if sub.Source == store.FromWeb {
		footer.ManageURL = s.link(baseURL, toManage, sub.ID, recipient)
	}
	return footer
}

// hashOf gives 63 bits of a text's hash in hexadecimal.
func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return recipientText(int64(binary.BigEndian.Uint64(sum[:]) >> 1))
}

// recipientOf stands for an address in the database, which must not hold what ${NAME} expands to.
func recipientOf(address string) string { return hashOf(email.Identity(address)) }

func recipientText(number int64) string { return strconv.FormatInt(number, 16) }

func recipientNumber(recipient string) int64 {
	number, _ := strconv.ParseInt(recipient, 16, 64) // 0 for a webhook
	return number
}

func changePurpose(public bool) purpose {
	if public {
		return toChange
	}
	return toAnyChange
}

// ChangeURL returns a link that lets its holder read one change. One for the public works only
// for as long as the public may see the change.
func (l *Links) ChangeURL(ctx context.Context, baseURL string, id int64, public bool) (string, error) {
	key, err := l.signer(ctx)
	if err != nil {
		return "", err
	}
	return key.link(baseURL, changePurpose(public), id, id), nil
}

// Change returns what a /change link opens now. Where a digest merged several changes to
// a page, it is one change from the first version to the last.
func (l *Links) Change(ctx context.Context, token string) (store.Change, error) {
	first, last, err := l.open(ctx, toAnyChange, token)
	trusted := err == nil
	if !trusted {
		if first, last, err = l.open(ctx, toChange, token); err != nil {
			return store.Change{}, err
		}
	}
	run, err := l.registry.store.RunOfChanges(ctx, first, last)
	if err != nil {
		return store.Change{}, err
	}
	// The public is never given a link to what was found in private. Links from before there were two kinds
	// were given to everyone alike, and so keep working for private sites.
	if !trusted && len(run) > 0 && run[len(run)-1].FoundInPublic {
		public, err := l.registry.PublicSites(ctx)
		if err != nil {
			return store.Change{}, err
		}
		offered := slices.ContainsFunc(public, func(site store.PublicSite) bool { return site.ID == run[0].SiteID })
		run = slices.DeleteFunc(run, func(change store.Change) bool { return !offered || !change.Public })
	}
	if len(run) == 0 {
		return store.Change{}, ErrBadLink
	}
	return digest.Merge(run), nil
}
