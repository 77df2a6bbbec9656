package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	oldestMajor   = 14
	downloadMajor = 17
	downloadsDir  = "programs"
	// downloaded is where, in a folder of downloads, the provider unpacks programs.
	downloaded = "postgresql-*/postgresql-*/bin"
)

// source says where PostgreSQL's programs come from.
type source struct {
	installed []string // patterns of folders
	// shared takes root's downloads: the server's user may be unable to enter the state
	// folder by its path, and PostgreSQL resolves the real path of its programs.
	shared string
	mirror string // "" for the publisher's
}

func defaultSource() source {
	installed := []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql[0-9]*"}
	if path, err := exec.LookPath("postgres"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			installed = append(installed, filepath.Dir(path))
		}
	}
	return source{installed: installed, shared: "/var/cache/whatsnew-postgresql", mirror: os.Getenv("WHATSNEW_POSTGRES_MIRROR")}
}

// FindClient finds a client program, such as pg_dump, for a server that is not the private
// one. It must be no older than the server, and works best if it is no newer.
func FindClient(name string, major int) (string, error) {
	// Debian keeps each version apart, and the program on PATH picks one by its local clusters.
	for _, bin := range glob(defaultSource().installed) {
		if version, err := majorInPath(bin); err == nil && version >= major {
			if path, err := exec.LookPath(filepath.Join(bin, name)); err == nil {
				return path, nil
			}
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%[1]s is not installed; install the client programs of PostgreSQL %[2]d "+
			"(Debian and Ubuntu: apt install postgresql-client-%[2]d)", name, major)
	}
	return path, nil
}

func majorInPath(bin string) (int, error) { return strconv.Atoi(filepath.Base(filepath.Dir(bin))) }

func (s *Server) program(name string) string { return filepath.Join(s.bin, name) }

// findPrograms sets s.bin to programs of the data's version, or with no data to the newest.
func (s *Server) findPrograms(ctx context.Context) error {
	if s.bin != "" {
		return nil
	}
	major, err := s.home.major()
	if err != nil {
		return err
	}
	installed := s.usable(ctx, glob(s.source.installed))
	if s.bin = pick(installed, major); s.bin != "" {
		return nil
	}
	earlier := glob([]string{filepath.Join(s.source.shared, downloaded)})
	own, _ := fs.Glob(s.home.root.FS(), downloadsDir+"/"+downloaded)
	for _, bin := range own {
		earlier = append(earlier, filepath.Join(s.home.path, bin))
	}
	if s.bin = pick(s.usable(ctx, earlier), major); s.bin != "" {
		return nil
	}
	if major != 0 && len(installed) > 0 {
		return fmt.Errorf("the data is of PostgreSQL %[1]d, but only version %[2]d is installed. Nothing was changed. "+
			"Install PostgreSQL %[1]d (Debian and Ubuntu: apt install postgresql-%[1]d); "+
			"`whatsnew backup` and `whatsnew restore` then carry the data to a newer version",
			major, slices.Max(slices.Collect(maps.Keys(installed))))
	}

	if s.bin, err = s.download(ctx, major); err != nil {
		version, pkg := fmt.Sprintf("%d or later", oldestMajor), "postgresql"
		if major != 0 {
			version, pkg = strconv.Itoa(major), fmt.Sprintf("postgresql-%d", major)
		}
		return fmt.Errorf("PostgreSQL is not installed and could not be downloaded (%w). "+
			"Install version %s (Debian and Ubuntu: apt install %s), or set `database` to a server", err, version, pkg)
	}
	return nil
}

func glob(patterns []string) (folders []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		folders = append(folders, matches...)
	}
	return folders
}

// usable gives, by major version, those of the folders whose server the owner can run.
func (s *Server) usable(ctx context.Context, folders []string) map[int]string {
	found := map[int]string{}
	for _, bin := range folders {
		if major, err := s.version(ctx, bin); err == nil && major >= oldestMajor {
			found[major] = bin
		}
	}
	return found
}

func (s *Server) version(ctx context.Context, bin string) (int, error) {
	// Debian's layout names the version, which saves every command a process.
	server := filepath.Join(bin, "postgres")
	if major, err := majorInPath(bin); err == nil {
		_, err = os.Stat(server)
		return major, err
	}
	output, err := s.home.command(ctx, server, "--version").CombinedOutput()
	if err != nil {
		return 0, withOutput(err, output)
	}
	return strconv.Atoi(string(regexp.MustCompile(`\d+`).Find(output)))
}

func pick(found map[int]string, major int) string {
	if major == 0 && len(found) > 0 {
		major = slices.Max(slices.Collect(maps.Keys(found)))
	}
	return found[major]
}

// download fetches a release whose checksum is pinned in this program.
func (s *Server) download(ctx context.Context, major int) (string, error) {
	if major == 0 {
		major = downloadMajor
	}
	version, ok := map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}[major]
	if !ok {
		return "", errors.New("no download of that version is known")
	}
	folder := filepath.Join(s.home.path, downloadsDir)
	if s.home.owner != nil {
		folder = s.source.shared
	}
	s.log.Info("PostgreSQL is not installed; downloading it", "version", version, "folder", folder)
	provider := embedded.DownloadProvider{CacheDir: folder, BaseURL: s.source.mirror, Client: &http.Client{Timeout: 10 * time.Minute}}
	request := embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	release, err := provider.Acquire(ctx, request)
	if err != nil {
		return "", err
	}
	if err := release.Release(); err != nil {
		return "", err
	}
	if s.home.owner != nil {
		if err := openToAll(folder); err != nil {
			return "", err
		}
	}
	bin := filepath.Join(release.Dir, "bin")
	_, err = s.version(ctx, bin) // names a shared library that the machine lacks
	return bin, err
}

// openToAll lets other users read and run what root unpacked for itself alone.
func openToAll(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		mode := info.Mode().Perm() & 0o500
		return os.Chmod(path, info.Mode().Perm()|mode>>3|mode>>6)
	})
}
