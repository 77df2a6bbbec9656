// Package importer turns a list of addresses, urlwatch's jobs or a
// changedetection.io backup into sites. It runs no command and fetches nothing,
// and names each setting that it can't carry over.
package importer

import (
	"bufio"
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
	Source string // "urlwatch", "changedetection.io" or "a list of addresses"
	YAML   string // a `sites:` section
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
	if err := b.read(path); err != nil {
		if pathErr, ok := errors.AsType[*os.PathError](err); ok && pathErr.Path == path {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(b.watches) == 0 && len(b.notes) == 0 {
		return nil, fmt.Errorf("%s: there is no watch in it", path)
	}
	return b.result(), nil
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
	switch magic, _ := content.Peek(4); string(magic) {
	case "PK\x03\x04", "PK\x05\x06":
		return b.readBackupZip(file, info.Size())
	case "\xd0\xcf\x11\xe0":
		return errSpreadsheet
	}
	data, err := io.ReadAll(io.LimitReader(content, maxText+1))
	if err != nil {
		return err
	}
	if len(data) > maxText {
		return errTooLarge
	}
	text, line := config.DecodeText(data)
	if line > 0 {
		return fmt.Errorf(`line %d is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8")`, line)
	}
	return b.readText(text, strings.ToLower(filepath.Ext(path)))
}

var errSpreadsheet = errors.New(`this is a spreadsheet or another office document; save it as "CSV UTF-8" and import that`)

func (b *batch) readText(text, extension string) error {
	start := strings.TrimSpace(text)
	switch {
	case regexp.MustCompile(`(?m)^sites:`).MatchString(text):
		return errors.New("this is a whatsnew configuration already; use it with --config")
	case extension == ".yaml" || extension == ".yml" || regexp.MustCompile(`(?mi)^(url|navigate|command) *: `).MatchString(text):
		return b.readURLWatch(text)
	case strings.HasPrefix(start, "{") || extension == ".json":
		return b.readBackupIndex(text)
	case strings.HasPrefix(start, "<!") || strings.HasPrefix(start, "<?"):
		return errors.New("this is HTML or XML; import a list with one address a line, a urlwatch urls.yaml or a changedetection.io backup")
	}
	return b.readList(text)
}
