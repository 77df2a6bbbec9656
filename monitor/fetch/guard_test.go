package fetch

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
)

func TestReachOf(t *testing.T) {
	for want, addresses := range map[reach]string{
		public: "93.184.215.14 172.32.0.1 2606:4700::1 ::ffff:93.184.215.14 64:ff9b::5db8:d70e",
		private: `127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 198.18.0.1 255.255.255.255
			:: ::1 fd12::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:7f00:1::`,
		linkLocal: "169.254.169.254 ::ffff:169.254.0.1 64:ff9b::a9fe:a9fe fe80::1%eth0 fd00:ec2::254 100.100.100.200",
	} {
		for address := range strings.FieldsSeq(addresses) {
			ip := netip.MustParseAddr(address)
			if got := reachOf(ip); got != want {
				t.Errorf("%s: reach %d, want %d", address, got, want)
			}
			if (public.admit(ip) == nil) != (want == public) || (private.admit(ip) == nil) != (want != linkLocal) {
				t.Errorf("%s: %v by default, %v with allow_private", address, public.admit(ip), private.admit(ip))
			}
		}
	}
}

func TestIsPrivate(t *testing.T) {
	for url, want := range map[string]bool{"http://wiki.localhost/": true, "http://[::1]:81/": true, "https://93.184.215.14/": false} {
		if got, err := IsPrivate(t.Context(), url); got != want || err != nil {
			t.Errorf("%s: %v, %v", url, got, err)
		}
	}
}

func TestOnlyTheSitesOwnPrivateAddressIsDialled(t *testing.T) {
	own := serve(t, echo)
	inner := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was reached", r.URL) })
	c := newClient(t, own, Settings{})
	wantAll(t, get(t, c, own+"/"), "GET /")
	wantAll(t, failure(t, c, inner+"/"), "127.0.0.1 is a private address", "allow_private")

	// A site that was public at first may not even use the connection that is open now.
	turned, err := c.pool.Client(own+"/", false, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, failure(t, turned, own+"/"), "private address")
}
