package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

const (
	homeName = "postgres"
	dataDir  = "data"
	port     = "5432"
	socket   = ".s.PGSQL." + port

	// inheritedHome is how a child reaches the home, which it gets as its first extra file.
	// The path is short and asks for no right to enter the folders above.
	inheritedHome = "/proc/self/fd/3"
)

// home is the folder, closed to all but its owner, that holds the data, the socket and the locks.
type home struct {
	path string
	root *os.Root // so that root follows no link out of a folder that another user can write
	dir  *os.File
	// owner is whom PostgreSQL runs as when we are root, which it refuses to be; else nil.
	owner *syscall.Credential
}

func openHome(stateDir string, create bool) (*home, error) {
	path, err := filepath.Abs(filepath.Join(stateDir, homeName))
	if err != nil {
		return nil, err
	}
	h := &home{path: path}
	switch err = h.open(create); {
	case err == nil:
		return h, nil
	case !create && errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%w in %s", ErrNoDatabase, stateDir)
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("state_dir %s: %w; run this as the folder's owner or with sudo, or set another state_dir",
			stateDir, err)
	default:
		err = fmt.Errorf("state_dir %s: %w", stateDir, err)
	}
	h.close()
	return nil, err
}

func (h *home) open(create bool) error {
	var err error
	if create {
		if err = os.MkdirAll(h.path, 0o700); err != nil {
			return err
		}
	}
	state, err := os.OpenRoot(filepath.Dir(h.path))
	if err != nil {
		return err
	}
	defer state.Close()
	if h.root, err = state.OpenRoot(homeName); err != nil {
		return err
	}
	if h.dir, err = h.root.Open("."); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if h.owner, err = chooseOwner(h.root, state); err != nil {
			return err
		}
	}
	if err = h.give(h.dir); err != nil {
		return err
	}
	// A copy made without its modes would otherwise leave the socket open to all.
	return h.dir.Chmod(0o700)
}

func (h *home) close() {
	if h.dir != nil {
		_ = h.dir.Close()
	}
	if h.root != nil {
		_ = h.root.Close()
	}
}

// chooseOwner picks the user that root runs PostgreSQL as: whoever owns one of the
// folders, so that sudo leaves the service's files as the service needs them, or else
// an account without privileges.
func chooseOwner(folders ...*os.Root) (*syscall.Credential, error) {
	for _, folder := range folders {
		info, err := folder.Stat(".")
		if err != nil {
			return nil, err
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
			return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
		}
	}
	for _, name := range []string{"whatsnew", "postgres", "nobody"} {
		if account, err := user.Lookup(name); err == nil {
			return credentialOf(account)
		}
	}
	return nil, errors.New("PostgreSQL does not run as root and there is no other account for it; " +
		"add one with `useradd --system whatsnew`")
}

func credentialOf(account *user.User) (*syscall.Credential, error) {
	uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

// give hands a file that root made to the owner.
func (h *home) give(file *os.File) error {
	if h.owner == nil {
		return nil
	}
	return file.Chown(int(h.owner.Uid), int(h.owner.Gid))
}

// openFile opens a file of the home for appending, creating it if need be.
func (h *home) openFile(name string) (*os.File, error) {
	file, err := h.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	if err := h.give(file); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// socketDir is the socket's folder as this process and its children can name it. A socket's
// path is limited to 107 bytes, and clients split a host at commas and decode it in different ways.
func (h *home) socketDir() string {
	if regexp.MustCompile(`^[\w/.-]{1,90}$`).MatchString(h.path) {
		return h.path
	}
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), h.dir.Fd())
}

// childPath is how a program started by command names a file of the home.
func (h *home) childPath(name string) string {
	return inheritedHome + "/" + name
}

// command prepares a program to run as the owner. It sees none of our environment, which
// holds secrets and may hold PG variables meant for another server, and no Ctrl-C meant for us.
func (h *home) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.ExtraFiles = []*os.File{h.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: h.owner}
	return cmd
}

// major is the PostgreSQL version that wrote the data, or 0 if there is no data.
func (h *home) major() (int, error) {
	if _, err := h.root.Lstat(dataDir); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	text, err := h.root.ReadFile(dataDir + "/PG_VERSION")
	if err == nil {
		var major int
		if major, err = strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			return major, nil
		}
	}
	return 0, fmt.Errorf("the data is damaged (%w); move the folder aside and run `whatsnew restore` with a backup", err)
}
