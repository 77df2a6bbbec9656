// Package pdf reads the text of PDF files as paragraphs that don't depend on
// where lines and pages happen to end.
//
// The engine is PDFium compiled to WebAssembly. Each document gets an instance
// of its own, with no files, no network and bounded time and memory.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"whatsnew/monitor/ondemand"
)

const (
	maxDocuments = 2 // read at once
	maxMemory    = 512 << 20
	maxText      = 64 << 20
	pageTimeout  = 20 * time.Second
	readTimeout  = 10 * time.Minute
	idleTime     = 20 * time.Second
)

// UnreadableError says why a document has no text to give.
type UnreadableError string

func (e UnreadableError) Error() string { return string(e) }

const (
	errEncrypted = UnreadableError("the PDF is encrypted")
	errDamaged   = UnreadableError("the PDF is damaged")
	errScanned   = UnreadableError("the PDF has no text; it may be a scan")
	errSlow      = UnreadableError("the PDF took too long to read")
	errTooLong   = UnreadableError("the PDF has over 64 MB of text")
)

// Document is the text of a PDF file.
type Document struct {
	Title      string
	Paragraphs []Paragraph
}

// Paragraph is a paragraph, a heading, a list item or a table row.
type Paragraph struct {
	Page int // where it starts, counted from 1
	Text string
}

// Engine reads documents. It is safe for concurrent use.
type Engine struct {
	shared      *ondemand.Shared[pdfium.Pool]
	pageTimeout time.Duration
	memory      uint32 // for each document, in bytes
}

// NewEngine returns an Engine that starts on demand and stops when idle. It
// keeps its compiled code under cacheDir, unless that is "".
func NewEngine(cacheDir string) *Engine {
	e := &Engine{pageTimeout: pageTimeout, memory: maxMemory}
	start := func(ctx context.Context) (pdfium.Pool, func(), error) {
		if cacheDir != "" {
			dir := filepath.Join(cacheDir, "pdf")
			if cache, err := wazero.NewCompilationCacheWithDir(dir); err == nil {
				if pool, stop, err := e.compile(ctx, cache); err == nil || ctx.Err() != nil {
					return pool, stop, err
				}
				_ = os.RemoveAll(dir) // it may be corrupt
			}
		}
		// A cache that can't be used costs a few seconds, and no document.
		return e.compile(ctx, wazero.NewCompilationCache())
	}
	e.shared = ondemand.New(maxDocuments, idleTime, start)
	return e
}

func (e *Engine) compile(ctx context.Context, cache wazero.CompilationCache) (pdfium.Pool, func(), error) {
	const wasmPage = 64 << 10
	pool, err := webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), 4)),
		MaxTotal: maxDocuments,
		FSConfig: wazero.NewFSConfig(), // the default is the whole file system
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(cache).
			WithMemoryLimitPages(e.memory / wasmPage).
			// Also what lets the garbage collector stop a long call; without it the whole process would wait.
			WithCloseOnContextDone(true),
	})
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("starting the PDF engine: %w", err), cache.Close(ctx))
	}
	return pool, func() {
		_ = pool.Close()
		_ = cache.Close(ctx)
		// An idle process collects no garbage, and would sit on hundreds of megabytes.
		time.AfterFunc(time.Second, debug.FreeOSMemory)
	}, nil
}

// Close stops the engine, once the reads that are under way have ended.
func (e *Engine) Close() {
	e.shared.Close()
}

// Read gives the text of a PDF file. Whatever is the file's fault is an UnreadableError.
func (e *Engine) Read(ctx context.Context, file []byte) (*Document, error) {
	var title string
	var pages []page
	err := e.shared.Use(ctx, func(pool pdfium.Pool) error {
		instance, err := pool.GetInstanceWithContext(ctx)
		if err != nil {
			return fmt.Errorf("the PDF engine %w: %w", ondemand.ErrBroken, err)
		}
		ctx, cancel := context.WithTimeoutCause(ctx, readTimeout, errSlow)
		defer cancel()
		ctx, abandon := context.WithCancelCause(ctx)
		watchdog := time.AfterFunc(e.pageTimeout, func() { abandon(errSlow) })
		defer watchdog.Stop()

		// Killing the instance interrupts a call that hangs, and frees all that it holds.
		killed := make(chan struct{})
		context.AfterFunc(ctx, func() {
			_ = instance.Kill()
			close(killed)
		})
		title, pages, err = readPages(instance, file, func() { watchdog.Reset(e.pageTimeout) })
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else {
			err = explain(err)
		}
		cancel()
		<-killed
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Document{Title: title, Paragraphs: paragraphs(pages)}, nil
}

func explain(err error) error {
	if _, explained := errors.AsType[UnreadableError](err); explained || err == nil {
		return err
	}
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return errEncrypted
	}
	return errDamaged // a crash of the engine too
}
