package fetch

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	// maxErrorBody is enough of an error page to tell a challenge from a plain error.
	maxErrorBody = 1 << 20
	// wireSlack is how much larger than its limit a body may be while still compressed.
	wireSlack = 64 << 10

	smallestBuffer = 32 << 10
	largestPooled  = 4 << 20
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Response is the answer to one request.
type Response struct {
	Status   int
	Header   http.Header
	Body     []byte        // decoded; valid until Release
	TooLarge bool          // the body exceeds the limit; Body holds its beginning, or nothing
	Length   int64         // Content-Length, or -1
	Wire     int64         // body bytes received
	Took     time.Duration // from asking to the last byte

	buffer *[]byte
}

// Release gives Body's memory to later requests. Nothing may use Body afterwards.
// Calling it is optional, and calling it twice harmless.
func (r *Response) Release() {
	if r.buffer != nil && cap(*r.buffer) <= largestPooled {
		buffers.Put(r.buffer)
	}
	r.buffer, r.Body = nil, nil
}

func readResponse(answer *http.Response, r Request, siteLimit int64) (*Response, error) {
	response := &Response{Status: answer.StatusCode, Header: answer.Header, Length: answer.ContentLength}
	switch {
	case answer.Body == http.NoBody || r.Method == http.MethodHead:
	case answer.StatusCode < 200:
		return nil, errors.New("the server switched to another protocol")
	case answer.StatusCode >= 300:
		// The status is the answer, whatever becomes of the body.
		_ = response.read(answer.Body, min(siteLimit, maxErrorBody))
		response.TooLarge = false
	case r.Wanted != nil && !r.Wanted(answer.Header.Get("Content-Type")):
	case r.MaxSize == 0 && answer.ContentLength > siteLimit:
		response.TooLarge = true
	default:
		limit := siteLimit
		if r.MaxSize > 0 {
			limit = r.MaxSize
		}
		if err := response.read(answer.Body, limit); err != nil {
			response.Release()
			return nil, err
		}
	}
	return response, nil
}

// read decodes at most limit bytes into Body.
func (r *Response) read(body io.Reader, limit int64) error {
	wire := &wireReader{body: body, left: limit + wireSlack}
	defer func() { r.Wire = wire.count }()

	expected := r.Length
	var source io.Reader = wire
	codings := contentCodings(r.Header)
	if len(codings) > maxCodings {
		return errors.New("the body is compressed too many times over")
	}
	for _, coding := range codings {
		decoder, release, err := openDecoder(coding, source)
		if err != nil {
			return wire.explain(err)
		}
		defer release()
		source, expected = decoder, 4*expected
	}

	r.buffer = buffers.Get().(*[]byte)
	var err error
	*r.buffer, err = readAll(source, (*r.buffer)[:0], expected, limit+1)
	r.TooLarge = int64(len(*r.buffer)) > limit || wire.left <= 0
	r.Body = (*r.buffer)[:min(int64(len(*r.buffer)), limit)]
	if r.TooLarge {
		return nil
	}
	return wire.explain(err)
}

// readAll appends to buffer until source ends or buffer holds most bytes.
func readAll(source io.Reader, buffer []byte, expected, most int64) ([]byte, error) {
	for int64(len(buffer)) < most {
		if len(buffer) == cap(buffer) {
			// One byte more than expected leaves room to see the end.
			size := min(most, max(smallestBuffer, expected+1, 2*int64(cap(buffer))))
			buffer = append(make([]byte, 0, size), buffer...)
		}
		n, err := source.Read(buffer[len(buffer):min(int64(cap(buffer)), most)])
		buffer = buffer[:len(buffer)+n]
		if err != nil {
			return buffer, err
		}
	}
	return buffer, nil
}

// wireReader counts the bytes received, and ends a stream that never decodes to anything.
type wireReader struct {
	body        io.Reader
	count, left int64
	err         error
}

func (w *wireReader) Read(p []byte) (n int, err error) {
	if w.left <= 0 {
		return 0, io.EOF
	}
	n, w.err = w.body.Read(p)
	w.count += int64(n)
	w.left -= int64(n)
	return n, w.err
}

// explain returns nil for a body that ended well, and else whether the network or the encoding is at fault.
func (w *wireReader) explain(err error) error {
	switch {
	case w.err != nil && !errors.Is(w.err, io.EOF):
		return &requestError{"the body was cut off: " + cause(w.err), w.err}
	case err == nil || errors.Is(err, io.EOF) || w.count == 0:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &requestError{"the body was cut off: its compressed stream ends early", err}
	}
	return &requestError{"the body is not compressed as Content-Encoding says: " + cause(err), err}
}
