package fetch

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"syscall"

	"code.dny.dev/ssrf"

	"whatsnew/monitor/scope"
)

// reach is how far inward an address lies, and how far a request may go.
type reach uint8

const (
	public    reach = iota
	private         // loopback, private and other addresses that the Internet does not route
	linkLocal       // where clouds hand out credentials; no request may go there
)

var guardian = sync.OnceValue(func() *ssrf.Guardian { return ssrf.New() })

func reachOf(ip netip.Addr) reach {
	ip = ip.Unmap().WithZone("")
	if ssrf.IPv6NAT64Prefix.Contains(ip) { // how a machine with only IPv6 reaches any IPv4 address
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	switch {
	case ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() || isMetadataService(ip):
		return linkLocal
	case guardian().SafeAddr(ip) != nil:
		return private
	}
	return public
}

// isMetadataService knows those of AWS, Google Cloud and Alibaba Cloud that lie outside the link-local ranges.
func isMetadataService(ip netip.Addr) bool {
	text := ip.String()
	return text == "fd00:ec2::254" || text == "fd20:ce::254" || text == "100.100.100.200"
}

// refusedError says that the address guard stopped a request.
type refusedError struct{ ip netip.Addr }

func (e *refusedError) Error() string {
	if reachOf(e.ip) == linkLocal {
		return fmt.Sprintf("%s is a link-local or cloud metadata address, which is never fetched", e.ip)
	}
	return fmt.Sprintf("%s is a private address; `allow_private: true` admits it", e.ip)
}

func (r reach) admit(ip netip.Addr) error {
	if reachOf(ip) > r {
		return &refusedError{ip}
	}
	return nil
}

// control runs between looking a name up and connecting, so it judges the very
// address that is dialled, whatever DNS answered before.
func (r reach) control(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return r.admit(target.Addr())
}

// admitName stands in for control where a proxy does the dialling. A name that
// only the proxy can look up is left to the proxy.
func (r reach) admitName(ctx context.Context, resolver *net.Resolver, host string) error {
	addresses, _ := lookUp(ctx, resolver, host)
	for _, ip := range addresses {
		if err := r.admit(ip); err != nil {
			return err
		}
	}
	return nil
}

func lookUp(ctx context.Context, resolver *net.Resolver, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}, nil
	}
	if strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost") { // RFC 6761, 6.3
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}, nil
	}
	return resolver.LookupNetIP(ctx, "ip", host)
}

// IsPrivate reports whether the host of a canonical URL has an address that is not public.
func IsPrivate(ctx context.Context, url string) (bool, error) {
	addresses, err := lookUp(ctx, net.DefaultResolver, scope.Host(url))
	if err != nil {
		return false, &requestError{cause(err), err}
	}
	for _, ip := range addresses {
		if reachOf(ip) != public {
			return true, nil
		}
	}
	return false, nil
}
