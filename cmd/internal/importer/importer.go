// Package importer turns a list of addresses, urlwatch's jobs or a
// changedetection.io backup into sites. It runs no command and fetches nothing,
// and names each setting that it can't carry over.
package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"whatsnew/cmd/internal/config"
)

// maxText bounds the text that one import reads, in a file or out of a zip.
const maxText = 128 << 20

var errTooLarge = fmt.Errorf("it holds over %d MB of text; import it in parts", maxText>>20)

// Result is what a file comes to.
type Result struct {
	Source string   // "urlwatch", "changedetection.io" or "a list of addresses"
	YAML   string   // a `sites:` section, and as a comment the subscriptions that carry conditions
	Keys   [][]byte // of each site, as config.SiteFromJSON takes them
	Sites  int
	Notes  []Note
}

// Note tells of something that was not carried over as it was.
type Note struct {
	Watch string // its name or address, or a place in the file; "" for the whole file
	Text  string
}

func (n Note) String() string {
	if n.Watch == "" {
		return n.Text
	}
	return n.Watch + ": " + n.Text
}

// batch gathers the watches of one file.
type batch struct {
	source  string
	watches []*watch
	notes   []Note
	always  string // a note that holds for every file of this kind
}

func (b *batch) note(format string, args ...any) {
	b.notes = append(b.notes, Note{Text: oneLine(fmt.Sprintf(format, args...))})
}

// Read imports a file, whose format it tells from the content. A folder is taken
// for an unpacked changedetection.io backup.
func Read(path string) (*Result, error) {
	b := &batch{}
	err := b.read(path)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok && pathErr.Path == path {
		err = pathErr.Err
	}
	result, err := b.resultUnless(err)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// ReadData imports an upload or pasted text. Only the extension of name counts, and it may be "".
func ReadData(name string, data []byte) (*Result, error) {
	b := &batch{}
	if isZip(data) {
		return b.resultUnless(b.readBackupZip(bytes.NewReader(data), int64(len(data))))
	}
	return b.resultUnless(b.readData(name, data))
}

func (b *batch) resultUnless(err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	if len(b.watches) == 0 && len(b.notes) == 0 {
		return nil, errors.New("there is no watch in it")
	}
	return b.result(), nil
}

func isZip(start []byte) bool {
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("PK\x05\x06"))
}

func (b *batch) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return b.readBackupFolder(path)
	}
	content := bufio.NewReader(file)
	if start, _ := content.Peek(4); isZip(start) { // with its snapshots, a backup can be far larger than its settings
		return b.readBackupZip(file, info.Size())
	}
	data, err := io.ReadAll(io.LimitReader(content, maxText+1))
	if err != nil {
		return err
	}
	return b.readData(path, data)
}

func (b *batch) readData(name string, data []byte) error {
	if bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return errSpreadsheet
	}
	if len(data) > maxText {
		return errTooLarge
	}
	text, line := config.DecodeText(data)
	if line > 0 {
		return fmt.Errorf(`line %d is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8")`, line)
	}
	return b.readText(text, strings.ToLower(filepath.Ext(name)))
}

var errSpreadsheet = errors.New(`this is a spreadsheet or another office document; save it as "CSV UTF-8" and import that`)

func (b *batch) readText(text, extension string) error {
	start := strings.TrimSpace(text)
	switch {
	case regexp.MustCompile(`(?m)^sites:`).MatchString(text):
		return errors.New("this is a whatsnew configuration already; use it with --config")
	case extension == ".yaml" || extension == ".yml" ||
		regexp.MustCompile(`(?mi)^(url|navigate|command) *: `).MatchString(text):
		return b.readURLWatch(text)
	case strings.HasPrefix(start, "{") || extension == ".json":
		return b.readBackupIndex(text)
	case strings.HasPrefix(start, "<!") || strings.HasPrefix(start, "<?"):
		return errors.New("this is HTML or XML; import a list with one address a line, " +
			"a urlwatch urls.yaml or a changedetection.io backup")
	}
	return b.readList(text)
}
