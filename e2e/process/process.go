// Package process runs the programs that end-to-end tests need as children
// that log to a file and do not outlive their parent.
package process

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const (
	// readyTimeout is generous, because tests share small machines with compilers.
	readyTimeout = 3 * time.Minute
	stopTimeout  = 20 * time.Second
	logTailBytes = 4000
)

// Process is a running program.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Command finds a program on PATH, or says how to get it.
func Command(program string, args ...string) (*exec.Cmd, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("%w; `make tools` installs it, and `make e2e` puts it on PATH", err)
	}
	return exec.Command(path, args...), nil
}

// Start runs cmd, appending its output to a file in logDir that is named after the program.
func Start(cmd *exec.Cmd, logDir string) (*Process, error) {
	logPath := filepath.Join(logDir, filepath.Base(cmd.Path)+".log")
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // the child has its own descriptor
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, childAttributes()

	p := &Process{cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux signals the child when the thread that started it ends, so keep that thread.
		runtime.LockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // WaitReady reports an early exit, with the log.
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// WaitReady returns once url answers 200, or with the end of the log if it never does.
func (p *Process) WaitReady(ctx context.Context, client *http.Client, url string) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for !answersOK(ctx, client, url) {
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended with %s:\n%s", p.cmd.Path, p.cmd.ProcessState, p.LogTail())
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w\n%s", p.cmd.Path, ctx.Err(), p.LogTail())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func answersOK(ctx context.Context, client *http.Client, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode == http.StatusOK
}

// PID is the program's process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// LogTail returns the last lines that the program wrote.
func (p *Process) LogTail() string {
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-logTailBytes):])
}

// Stop asks the program to end and waits for it, killing it if it takes too long.
func (p *Process) Stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has ended already
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.Kill()
	}
}

// Signal sends the program a signal, and does not wait.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the program at once and waits for it.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}
