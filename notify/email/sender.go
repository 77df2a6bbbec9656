package email

import (
	"context"
	"errors"
	"net/textproto"
	"sync"
	"time"

	"whatsnew/notify/failure"
)

const (
	// maxConnections is what Microsoft 365, the strictest of the large providers, allows a mailbox.
	maxConnections = 3

	// keepIdle is how long a connection waits for another message.
	keepIdle = 5 * time.Second

	// outageMemory is how long a failure to connect stands for all messages, so that a
	// thousand of them neither wait out a thousand time-outs nor try a wrong password each.
	outageMemory = 3 * time.Second
)

// Sender sends messages through one mail server, reusing its connections. It is safe for concurrent use.
type Sender struct {
	settings Settings
	slots    chan struct{}
	tokens   tokenCache

	mu       sync.Mutex
	idle     []*connection
	reaper   *time.Timer
	outage   error
	outageAt time.Time
}

// NewSender returns a sender, which connects when it is first used.
func NewSender(settings Settings) *Sender {
	return &Sender{settings: settings, slots: make(chan struct{}, maxConnections), tokens: tokenCache{settings: settings.OAuth}}
}

// Send hands a message to the server. If the server refuses this message or its
// recipient with a 5xx reply, the error is a permanent [failure.Error].
func (s *Sender) Send(ctx context.Context, m Message) error {
	from, err := wireAddress(s.settings.From)
	if err != nil {
		return err
	}
	to, err := wireAddress(m.To)
	if err != nil {
		return &failure.Error{Cause: err, Permanent: true}
	}
	if from.Name == "" {
		from.Name = "whatsnew"
	}
	wire, err := m.encode(from, to)
	if err != nil {
		return err
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}

	for {
		c, err := s.take(ctx)
		if err != nil {
			return err
		}
		reused := c.used
		stage, err := c.send(ctx, path(from), path(to), wire)
		var reply *textproto.Error
		refused := errors.As(err, &reply)
		if err == nil || refused && stage != stageSender && c.reset() {
			s.keep(c)
		} else {
			c.abort()
		}
		switch {
		case err == nil:
			return nil
		case stage == stageSender && reused && ctx.Err() == nil:
			continue // servers end connections that are idle or have carried many messages
		case !refused:
			return s.describe(err)
		}
		return refusal(stage, reply)
	}
}

// take returns an idle connection, or else a new one.
func (s *Sender) take(ctx context.Context) (*connection, error) {
	s.mu.Lock()
	if last := len(s.idle) - 1; last >= 0 {
		c := s.idle[last]
		s.idle = s.idle[:last]
		s.mu.Unlock()
		return c, nil
	}
	outage, since := s.outage, time.Since(s.outageAt)
	s.mu.Unlock()
	if outage != nil && since < outageMemory {
		return nil, outage
	}

	c, err := s.connect(ctx)
	if err == nil || ctx.Err() != nil {
		return c, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage, s.outageAt = err, time.Now()
	return nil, s.outage
}

func (s *Sender) connect(ctx context.Context) (*connection, error) {
	accessToken, err := s.tokens.get(ctx)
	if err != nil {
		return nil, err
	}
	c, err := connect(ctx, s.settings, accessToken)
	if err == nil {
		return c, nil
	}
	if _, refused := errors.AsType[*textproto.Error](err); refused {
		s.tokens.forget() // it may have been revoked
	}
	return nil, s.describe(err)
}

func (s *Sender) keep(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, c)
	if s.reaper == nil {
		s.reaper = time.AfterFunc(keepIdle, s.Close)
	}
	s.reaper.Reset(keepIdle)
}

// Close ends the idle connections. The sender can still be used.
func (s *Sender) Close() {
	s.mu.Lock()
	idle := s.idle
	s.idle = nil
	s.mu.Unlock()
	for _, c := range idle {
		c.quit()
	}
}
