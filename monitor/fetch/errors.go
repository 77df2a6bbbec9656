package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"whatsnew/monitor/text"
)

// requestError words a failure for the people who read it in a digest.
type requestError struct {
	text string
	err  error
}

func (e *requestError) Error() string { return e.text }
func (e *requestError) Unwrap() error { return e.err }

// cause describes err in plain words that stay the same from pass to pass: no ports, no times.
func cause(err error) string {
	if worded, ok := errors.AsType[*requestError](err); ok {
		return worded.text
	}
	if refused, ok := errors.AsType[*refusedError](err); ok {
		return refused.Error()
	}
	operation, isOperation := errors.AsType[*net.OpError](err)
	if isOperation && operation.Op == "proxyconnect" {
		return "the proxy can't be reached: " + cause(operation.Err)
	}
	if reason := tlsCause(err); reason != "" {
		return reason
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "no such host: " + lookup.Name
		}
		return "DNS gave no answer for " + lookup.Name
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "timed out while connecting"
	}
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return "the server closed the connection early"
	case isOperation:
		err = operation.Err
	}
	// What is left may quote the server.
	return text.Clip(text.Clean(strings.TrimPrefix(err.Error(), "net/http: ")), 200)
}

func tlsCause(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "the TLS certificate is signed by an unknown authority; if it is your own, name it in `ca_file`"
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		return "the TLS certificate is not valid for " + mismatch.Host
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "the TLS certificate has expired or is not valid yet"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return "the server does not speak TLS; try http:// in place of https://"
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		text := "the server refused the connection (" + alert.Err.Error() + ")"
		if strings.Contains(text, "certificate") {
			text += "; check `client_cert` and `client_key`"
		}
		return text
	}
	return ""
}
