// Package allottest runs the real bin/allot, and posts its forms as a script would.
package allottest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/allot-project/allot/e2e/process"
	"github.com/allot-project/allot/e2e/repo"
)

// The administrator's login.
const (
	AdminName     = "admin"
	AdminPassword = "correct-horse"
)

// Server is an `allot serve` with a private database.
type Server struct {
	// URL is where it listens, without a final slash.
	URL string

	dir     string
	args    []string
	process *process.Process
}

// New starts a server that stops when the test ends, showing its log if the
// test has failed. The flags are added to those of `allot serve`.
func New(t testing.TB, flags ...string) *Server {
	t.Helper()
	s, err := Start(t.Context(), flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The end of Allot's log:\n%s", s.LogTail())
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Start starts a server and waits until it is ready. The caller closes it.
func Start(ctx context.Context, flags ...string) (*Server, error) {
	ports, err := process.FreePorts(1)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "allot-server-")
	if err != nil {
		return nil, err
	}
	address := process.Loopback(ports[0])
	s := &Server{
		URL:  "http://" + address,
		dir:  dir,
		args: append([]string{"serve", "--listen", address, "--data-dir", filepath.Join(dir, "data")}, flags...),
	}
	// Under root, PostgreSQL runs as another user, who has to get through.
	if err := os.Chmod(dir, 0o711); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.Restart(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Restart stops the server if it runs, and starts it at the same address with the same data.
func (s *Server) Restart(ctx context.Context) error {
	s.Stop()
	cmd := exec.Command(repo.Path("bin/allot"), s.args...)
	cmd.Env = append(os.Environ(), "ALLOT_ADMIN_PASSWORD="+AdminPassword, "ALLOT_DATABASE_URL=")
	p, err := process.Start(cmd, s.dir)
	if err != nil {
		return fmt.Errorf("%w; `make build` builds it", err)
	}
	s.process = p
	return p.WaitReady(ctx, http.DefaultClient, s.URL+"/readyz")
}

// Stop ends the server as an operator would, and keeps its data.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Stop()
	}
}

// PID is the server's process ID since its last start.
func (s *Server) PID() int { return s.process.PID() }

// LogTail returns the last lines of the server's log.
func (s *Server) LogTail() string { return s.process.LogTail() }

// Close stops the server and removes its data.
func (s *Server) Close() error {
	s.Stop()
	return os.RemoveAll(s.dir)
}
