package localpg

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// tuning goes at the end of a new postgresql.conf, where an operator can change it.
const tuning = `
# Set by whatsnew: one small application, no replicas.
shared_buffers = 64MB
work_mem = 16MB
huge_pages = off
jit = off
random_page_cost = 1.1
max_parallel_workers_per_gather = 0
max_parallel_maintenance_workers = 0
wal_level = minimal
max_wal_senders = 0
max_logical_replication_workers = 0
checkpoint_timeout = 15min
max_wal_size = 512MB
min_wal_size = 32MB
# Queries of a killed client end, and let go of its locks.
client_connection_check_interval = 5s
# logind deletes a user's POSIX and System V shared memory when they log out.
dynamic_shared_memory_type = mmap
min_dynamic_shared_memory = 8MB
log_checkpoints = off
log_min_error_statement = panic
`

const disposableTuning = `
fsync = off
full_page_writes = off
max_connections = 500
`

// prepare finds programs that can serve the data, and makes the data if there is none.
func (s *Server) prepare(ctx context.Context, create bool, alive *os.File) error {
	major, err := s.home.major()
	if err != nil {
		return err
	}
	if major == 0 && !create {
		return ErrNoDatabase
	}
	s.bin = "" // a package upgrade may have moved them since the last start
	if err := s.findPrograms(ctx); err != nil {
		return err
	}
	if major == 0 {
		return s.create(ctx, alive)
	}
	return s.home.adoptData()
}

// create builds the data under another name, so that a crash leaves all of it or none.
func (s *Server) create(ctx context.Context, alive *os.File) error {
	const draft = dataDir + ".new"
	s.log.Info("creating a private PostgreSQL database", "folder", s.home.path)
	if err := s.home.root.RemoveAll(draft); err != nil {
		return err
	}
	// Byte order is quick and survives C library upgrades; search needs Unicode's letter cases.
	cmd := s.home.command(ctx, s.program("initdb"), "--pgdata", s.home.childPath(draft), "--username", superuser,
		"--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C", "--lc-ctype=C.UTF-8")
	cmd.ExtraFiles = append(cmd.ExtraFiles, alive)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	settings := tuning
	if s.disposable {
		cmd.Args = append(cmd.Args, "--no-sync")
		settings += disposableTuning
	}
	if err := run(cmd); err != nil {
		return err
	}

	conf, err := s.home.openFile(draft + "/postgresql.conf")
	if err != nil {
		return err
	}
	_, err = conf.WriteString(settings)
	if err := errors.Join(err, conf.Sync(), conf.Close()); err != nil {
		return err
	}
	if err := s.home.root.Rename(draft, dataDir); err != nil {
		return err
	}
	return s.home.dir.Sync()
}

// adoptData restores the owner and mode that PostgreSQL insists on, which a copy of the
// state folder loses.
func (h *home) adoptData() error {
	info, err := h.root.Stat(dataDir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && h.owner != nil && stat.Uid == 0 {
		err = fs.WalkDir(h.root.FS(), dataDir, func(name string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return h.root.Lchown(name, int(h.owner.Uid), int(h.owner.Gid))
		})
	}
	return errors.Join(err, h.root.Chmod(dataDir, 0o700))
}
