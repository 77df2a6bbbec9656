package monitor

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"whatsnew/monitor/login"
	"whatsnew/monitor/secret"
)

const signInForm = `<title>Sign in</title><form method="post" action="/login"><input type="hidden" name="token" value="t1">` +
	`<input name="user"><input type="password" name="pass"><button>Sign in</button></form>`

func secrets(name, value string) map[string]secret.Text {
	return map[string]secret.Text{name: secret.Text(value)}
}

// A club keeps a stage's pages for members.
type club struct {
	form     string
	turnAway http.HandlerFunc

	mu       sync.Mutex
	password string
	tries    int
	session  string
	endAt    string // a request for this path ends the session, once
}

func redirectToForm(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, "/login?next="+r.URL.Path, http.StatusFound)
}

func publicView(w http.ResponseWriter, r *http.Request) {
	writeHTML(w, "<nav>"+anchor("/login", "Members")+"</nav><h1>A taste</h1>"+babble(r.URL.Path))
}

func newClub(s *stage, turnAway http.HandlerFunc) *club {
	c := &club{form: signInForm, turnAway: turnAway, password: "halyard"}
	s.site.Login = login.Settings{URL: s.origin + "/login", Username: "ann", Password: "halyard"}
	s.topics(6, func(int) string { return "<p>It costs $5.</p>" })
	s.intercept(c.guard)
	return c
}

func (c *club) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

func (c *club) attempts() (tries int) {
	c.locked(func() { tries = c.tries })
	return tries
}

func (c *club) guard(w http.ResponseWriter, r *http.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.URL.Path == c.endAt {
		c.session, c.endAt = "", ""
	}
	cookie, _ := r.Cookie("session")
	switch {
	case r.URL.Path == "/robots.txt", cookie != nil && cookie.Value == c.session && r.URL.Path != "/login":
		return false
	case r.URL.Path != "/login":
		c.turnAway(w, r)
	case r.Method != http.MethodPost:
		writeHTML(w, c.form)
	case r.PostFormValue("token") == "t1" && r.PostFormValue("user") == "ann" && r.PostFormValue("pass") == c.password:
		c.tries++
		c.session = fmt.Sprint("s", c.tries)
		http.SetCookie(w, &http.Cookie{Name: "session", Value: c.session, Path: "/"})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	default:
		c.tries++
		writeHTML(w, `<p class="error">That password is wrong.</p>`+c.form)
	}
	return true
}

func TestASessionThatEndsInAPassIsBegunAgain(t *testing.T) {
	for name, turnAway := range map[string]http.HandlerFunc{
		"redirect":    redirectToForm,
		"form":        func(w http.ResponseWriter, _ *http.Request) { writeHTML(w, signInForm) },
		"403":         func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"public view": publicView,
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			c := newClub(s, turnAway)
			c.locked(func() { c.endAt = "/t2" })
			if s.expect(); s.lastPass().Pages != 7 || c.attempts() != 2 {
				t.Fatalf("it watches %d pages after %d sign-ins", s.lastPass().Pages, c.attempts())
			}
			c.locked(func() { c.endAt = "/t3" })
			s.replace("/t3", "$5", "$6")
			s.expectEdits("changed /t3", "It costs $5. → It costs $6.")
			s.expect()
			if s.versions("/t2") != 1 || s.versions("/t3") != 2 || s.versions("/t4") != 1 {
				t.Error("a page that was seen signed out became a version")
			}
		})
	}
}

func TestASessionThatEndsForGoodInAPassIsOneFailure(t *testing.T) {
	s := newStage(t)
	c := newClub(s, redirectToForm)
	s.site.Connections = 1
	s.expect()
	page := s.pages["/t1"]
	s.handle("/t1", func(w http.ResponseWriter, _ *http.Request) {
		c.locked(func() { c.session, c.password = "", "another" })
		writeHTML(w, page)
	})
	s.expect()
	s.expect("failing /")
	s.quiet(2)
}

func TestARefusedPasswordIsTriedThreeTimes(t *testing.T) {
	s := newStage(t)
	c := newClub(s, redirectToForm)
	s.expect()
	c.locked(func() { c.password, c.session, c.tries = "mainsheet", "", 0 })
	tried := func(passes, want int) {
		t.Helper()
		for range passes {
			s.restart()
			s.expect()
		}
		if c.attempts() != want {
			t.Fatalf("it was tried %d times, want %d", c.attempts(), want)
		}
	}
	tried(1, 1)
	reason := s.expectOne("failing /").Reason
	if s.contains("the reason", reason, "That password is wrong"); strings.Contains(reason, "halyard") {
		t.Errorf("the reason is %q", reason)
	}
	tried(4, 3)
	s.advance(25 * time.Hour)
	tried(4, 6)
	s.configure(func(site *Site) { site.Login.Password = "mainsheet" })
	s.expect("recovered /")
}

func TestAPageThatNoMemberMaySeeCostsFewSignIns(t *testing.T) {
	s := newStage(t)
	c := newClub(s, redirectToForm)
	for _, path := range []string{"/t1", "/t2", "/t3"} {
		s.status(path, http.StatusForbidden)
	}
	if s.expect(); c.attempts() > 2 || s.lastPass().Pages != 4 {
		t.Errorf("it watches %d pages after %d sign-ins", s.lastPass().Pages, c.attempts())
	}
}

func TestPOSTIsNeitherConditionalNorRepeated(t *testing.T) {
	for body, contentType := range map[string]string{
		`{"query": "{ fee }"}`: "application/json",
		"q=fee&page=1":         "application/x-www-form-urlencoded",
	} {
		t.Run(contentType, func(t *testing.T) {
			s := newStage(t)
			s.site.Depth, s.site.Fetch.Method, s.site.Fetch.Body = 0, http.MethodPost, secret.Text(body)
			serve := func(fee int) {
				s.handle("/", func(w http.ResponseWriter, r *http.Request) {
					sent, _ := io.ReadAll(r.Body)
					if r.Method != http.MethodPost || string(sent) != body || r.Header.Get("If-None-Match") != "" ||
						!strings.HasPrefix(r.Header.Get("Content-Type"), contentType) {
						t.Errorf("it sent %s %q with %v", r.Method, sent, r.Header)
					}
					w.Header().Set("Content-Type", "application/json")
					w.Header().Set("Etag", `"always"`)
					fmt.Fprintf(w, `{"fee": %d}`, fee)
				})
			}
			serve(5)
			s.quiet(3)
			serve(6)
			if s.expect("changed /"); s.count("POST") != 1 {
				t.Errorf("it asked %q", s.requests)
			}
		})
	}
}

func TestAMembersPageThatLinksToTheFormDoesNotHideTheEndOfASession(t *testing.T) {
	s := newStage(t)
	s.site.Connections = 1
	c := newClub(s, publicView)
	s.replace("/t0", "</main>", "<p>Tell new members to "+anchor("/login", "sign in here")+".</p></main>")
	s.expect()
	c.locked(func() { c.endAt = "/t3" })
	s.expect()
	s.expect()
	if s.versions("/t3") != 1 || s.versions("/t5") != 1 {
		t.Error("a page that was seen signed out became a version")
	}
}
