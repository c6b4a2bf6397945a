package slurm

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/allot-project/allot/domain"
)

// unixUser has a user's IDs, as decimal numbers.
type unixUser struct {
	uid    string
	groups []string
}

func decimalID(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

// mayEnter goes by a directory's mode alone.
func (u unixUser) mayEnter(dir *unix.Stat_t) bool {
	switch {
	case decimalID(dir.Uid) == u.uid:
		return dir.Mode&unix.S_IXUSR != 0
	case slices.Contains(u.groups, decimalID(dir.Gid)):
		return dir.Mode&unix.S_IXGRP != 0
	default:
		return dir.Mode&unix.S_IXOTH != 0
	}
}

// mayHaveWritten reports whether a file can be the output of one of the user's jobs, and is open to them.
func (u unixUser) mayHaveWritten(file *unix.Stat_t) bool {
	return file.Mode&unix.S_IFMT == unix.S_IFREG && decimalID(file.Uid) == u.uid && file.Mode&unix.S_IRUSR != 0
}

// openAs opens a plain file that a user owns and can reach, and that was written to since a job's submission.
// The path is the user's choice, so every failure reads the same: it tells nothing of files that they cannot see.
func openAs(user unixUser, path string, submitted time.Time) (*os.File, error) {
	if user.uid == "0" || user.uid == strconv.Itoa(os.Geteuid()) {
		return nil, domain.Refuse(domain.ErrForbidden, "Allot shows no file of root's or of its own user's, since those include its secrets.")
	}
	file, err := walkTo(user, path)
	if err == nil {
		var info fs.FileInfo
		if info, err = file.Stat(); err == nil && info.ModTime().After(submitted.Add(-accountingLag)) {
			return file, nil
		}
		_ = file.Close()
	}
	return nil, domain.Refuse(domain.ErrNotFound,
		"Allot's server cannot read %s, or it is not a plain file that the job wrote and that its owner owns and can reach.", strconv.Quote(path))
}

// walkTo opens one directory after the other and follows no link on the way, so that what it judges is what it opens.
func walkTo(user unixUser, path string) (*os.File, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) {
		return nil, fs.ErrNotExist
	}
	dirs, name := filepath.Split(path)
	at := unix.AT_FDCWD
	var stat unix.Stat_t
	for _, dir := range append([]string{"/"}, strings.FieldsFunc(dirs, func(r rune) bool { return r == '/' })...) {
		if at, err = unix.Openat(at, dir, searchOnly|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0); err != nil {
			return nil, err
		}
		defer unix.Close(at) //nolint:errcheck // nothing was written
		if unix.Fstat(at, &stat) != nil || !user.mayEnter(&stat) {
			return nil, fs.ErrPermission
		}
	}
	// Merely opening a device or a FIFO has effects, so the name is judged too.
	if unix.Fstatat(at, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || !user.mayHaveWritten(&stat) {
		return nil, fs.ErrPermission
	}
	fd, err := unix.Openat(at, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if unix.Fstat(fd, &stat) != nil || !user.mayHaveWritten(&stat) {
		_ = unix.Close(fd)
		return nil, fs.ErrPermission
	}
	return os.NewFile(uintptr(fd), path), nil
}
