package importer

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"whatsnew/cmd/internal/config"
)

// backup is what a changedetection.io backup holds, in either layout.
type backup struct {
	settings record            // the global ones
	watches  map[string]any    // by UUID
	tags     map[string]any    // by UUID
	headers  map[string]string // the text of each headers.txt, by its watch's UUID or "." for all, and of each tag's by file name
}

// restockKey is where a tag holds its price limits. A watch's are in a file of their own, and are put there too.
const restockKey = "processor_config_restock_diff"

func (b *batch) readBackupZip(file io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the zip file is damaged or cut off (%w); download the backup again", err)
	}
	// Entries are only ever read from the archive, but one that points out of it is no part of a backup.
	archive.File = slices.DeleteFunc(archive.File, func(entry *zip.File) bool {
		entry.Name = strings.ReplaceAll(entry.Name, `\`, "/") // as some Windows tools write them
		name := path.Clean(entry.Name)
		outside := len(name) > 1000 || name == ".." || strings.HasPrefix(name, "../")
		if outside {
			b.note("%.200s is not read, as its path leads out of the backup", entry.Name)
		}
		return outside
	})
	for _, name := range []string{"[Content_Types].xml", "mimetype"} {
		if _, err := fs.Stat(archive, name); err == nil {
			return errSpreadsheet
		}
	}
	return b.readBackupFiles(archive)
}

func (b *batch) readBackupFolder(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return b.readBackupFiles(root.FS())
}

// readBackupIndex reads url-watches.json, or one watch.json, given by itself.
func (b *batch) readBackupIndex(text string) error {
	index, err := decodeObject(text)
	switch {
	case err != nil:
		return err
	case index["watching"] == nil && index["url"] != nil:
		index = record{"watching": map[string]any{"the watch": map[string]any(index)}}
	case !isSet(index["watching"]):
		return errors.New("this JSON holds no changedetection.io watches; import the whole backup, a zip file")
	}
	b.readWatches(backup{settings: asRecord(index["settings"]), watches: entries(index["watching"])})
	return nil
}

// readBackupFiles reads the few files that matter, at any of the depths that repacking puts them.
func (b *batch) readBackupFiles(files fs.FS) error {
	const deepest = 4
	found := backup{watches: map[string]any{}, tags: map[string]any{}, headers: map[string]string{}}
	indexes, restock := map[string]record{}, map[string]any{}
	top := "." // the name of the folder that holds the index
	room := int64(maxText)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.Count(name, "/") >= deepest {
			return fs.SkipDir
		}
		base, uuid := strings.ToLower(entry.Name()), path.Base(path.Dir(name))
		isTagHeaders := strings.HasPrefix(base, "headers-") && strings.HasSuffix(base, ".txt")
		wanted := []string{"changedetection.json", "url-watches.json", "watch.json", "tag.json", "restock_diff.json", "headers.txt"}
		if !entry.Type().IsRegular() || !isTagHeaders && !slices.Contains(wanted, base) {
			return nil
		}
		text, err := readEntry(files, name, &room)
		var object record
		if err == nil && path.Ext(base) == ".json" {
			object, err = decodeObject(text)
		}
		switch {
		case errors.Is(err, errTooLarge):
			return err
		case err != nil && (base == "changedetection.json" || base == "url-watches.json"):
			return fmt.Errorf("%s: %w", oneLine(name), err)
		case err != nil:
			b.note("%s is not imported: %v", name, err)
		case isTagHeaders:
			found.headers[base] = text
		case base == "restock_diff.json":
			restock[uuid] = object["restock_diff"]
		case base == "headers.txt":
			found.headers[uuid] = text
		case base == "watch.json":
			found.watches[uuid] = map[string]any(object)
		case base == "tag.json":
			found.tags[uuid] = map[string]any(object)
		default:
			indexes[base], top = object, uuid
		}
		return nil
	})
	if err != nil {
		return err
	}
	// After an upgrade the old index may linger, with watches that were deleted since.
	index := indexes["changedetection.json"]
	if index == nil || len(found.watches) == 0 && indexes["url-watches.json"] != nil {
		index = indexes["url-watches.json"]
	}
	if index == nil && len(found.watches) == 0 && len(b.notes) == 0 {
		return errors.New("this is no changedetection.io backup, as it has no changedetection.json, " +
			"url-watches.json or watch.json")
	}
	for uuid, watch := range entries(index["watching"]) {
		if found.watches[uuid] == nil {
			found.watches[uuid] = watch
		}
	}
	for uuid, settings := range restock {
		if watch := entries(found.watches[uuid]); watch != nil {
			watch[restockKey] = settings
		}
	}
	found.settings, found.headers["."] = asRecord(index["settings"]), found.headers[top]
	b.readWatches(found)
	return nil
}

// readEntry reads a file as text, out of the room that is left.
func readEntry(files fs.FS, name string, room *int64) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > *room {
		return "", errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, *room+1))
	if *room -= int64(len(data)); *room < 0 {
		return "", errTooLarge
	}
	if err != nil {
		return "", fmt.Errorf("it is damaged or encrypted (%w)", err)
	}
	text, line := config.DecodeText(data)
	if line > 0 {
		return "", fmt.Errorf("line %d is not UTF-8 text", line)
	}
	return text, nil
}

func decodeObject(text string) (record, error) {
	var data any
	err := json.Unmarshal([]byte(text), &data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not valid JSON (%w)",
			1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
	}
	if err != nil || entries(data) == nil {
		return nil, errors.New("this JSON is not changedetection.io's, which is one object")
	}
	return asRecord(data), nil
}
