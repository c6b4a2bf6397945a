package slurm

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestOutputPath(t *testing.T) {
	plain := job{id: "7", label: "7", name: "fit", user: "ann", hosts: "n[3-4]", output: output{dir: "/home/ann"}}
	task := plain
	task.label = "5_12"
	for pattern, want := range map[string][2]string{
		"":                      {"/home/ann/slurm-7.out", "/home/ann/slurm-5_12.out"},
		"/home/ann/slurm-7.out": {"/home/ann/slurm-7.out", "/home/ann/slurm-5_12.out"},
		"%x-%4j-%A.%N%%j%q":     {"/home/ann/fit-0007-7.n3%j%q", "/home/ann/fit-0007-5.n3%j%q"},
		"/logs/%u/%3a":          {"/logs/ann/4294967294", "/logs/ann/012"},
		`/logs/\%j`:             {"/logs/%j", "/logs/%j"},
	} {
		assert.Equal(t, want, [2]string{plain.outputPath(pattern), task.outputPath(pattern)}, pattern)
	}
}

func TestLogsOfAJobThatOnlyAccountingKnows(t *testing.T) {
	f := &fakeSlurm{accounting: []row{
		ended("5", "COMPLETED", 900, "WorkDir", "/earlier"), ended("5", "FAILED", 60, "WorkDir", "/home/ann"),
		ended("6", "CANCELLED", 50, "NodeList", "None assigned"),
	}}
	w, c := watch(t, f), control{f.run, "lab"}
	_, exits := w.round(t)
	files, err := c.logFiles(t.Context(), w.state, []domain.Job{exits[1].Job})
	require.NoError(t, err)
	require.Len(t, files, 1)
	assert.Equal(t, "/home/ann/slurm-5.out", files[0].path)
	_, err = c.Logs(t.Context(), w.state, []domain.Job{exits[2].Job})
	assert.ErrorContains(t, err, "has not started")
}

// Files of other users need root, and are tried on a real Slurm.
func TestOnlyAPlainFileOfTheOwnersIsOpened(t *testing.T) {
	dir, me := t.TempDir(), unixUser{uid: strconv.Itoa(os.Geteuid())}
	path := func(name string) string { return filepath.Join(dir, name) }
	require.NoError(t, os.WriteFile(path("log"), nil, 0o600))
	require.NoError(t, os.WriteFile(path("unreadable"), nil, 0o200))
	require.NoError(t, os.Symlink("log", path("link")))
	require.NoError(t, syscall.Mkfifo(path("fifo"), 0o600))
	for name, opens := range map[string]bool{"log": true, "link": true, "unreadable": false, "fifo": false, "missing": false, ".": false} {
		file, err := walkTo(me, path(name))
		if assert.Equal(t, opens, err == nil, name); err == nil {
			require.NoError(t, file.Close())
		}
	}
	_, err := openAs(me, path("log"), time.Time{})
	assert.ErrorContains(t, err, "its own user's")
}

func TestTail(t *testing.T) {
	path, long := filepath.Join(t.TempDir(), "log"), strings.Repeat("x", 100_000)
	open := func(text string, lines int, goesOn func() bool) string {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		file, err := os.Open(path)
		require.NoError(t, err)
		log, err := newTail(t.Context(), file, lines, goesOn)
		require.NoError(t, err)
		defer log.Close()
		read, err := io.ReadAll(log)
		require.NoError(t, err)
		return string(read)
	}
	assert.Equal(t, "b\nc\n", open("a\nb\nc\n", 2, nil))
	assert.Equal(t, long+"\nc", open("a\n"+long+"\nc", 2, nil))
	assert.Equal(t, "a\nb\n", open("a\nb\n", 5, nil))
	assert.Empty(t, open("", 1, nil))
	assert.Equal(t, "first run\nagain\n", open("first run\n", 0, func() bool {
		require.NoError(t, os.WriteFile(path, []byte("again\n"), 0o600))
		return false
	}))
}
