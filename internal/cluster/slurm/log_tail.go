package slurm

import (
	"context"
	"errors"
	"io"
	"os"
	"time"
)

const (
	// longestTail bounds the search for the start of the last lines.
	longestTail = 16 << 20
	// A followed file is polled, since a write on another machine raises no event here.
	fileRest = 300 * time.Millisecond
	jobRest  = 5 * time.Second
)

// tail reads a file up to its size, which keeps it from the endless or blocking files of /proc.
type tail struct {
	ctx    context.Context //nolint:containedctx // Read has no argument for it
	file   *os.File
	offset int64
	// goesOn reports whether more may be written. It is nil once nothing is waited for.
	goesOn func() bool
	asked  time.Time
}

// newTail starts at the last lines of the file, or at its start for 0. It takes the file over.
func newTail(ctx context.Context, file *os.File, lines int, goesOn func() bool) (io.ReadCloser, error) {
	t := &tail{ctx: ctx, file: file, goesOn: goesOn}
	if lines > 0 {
		var err error
		if t.offset, err = startOfLast(file, lines); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return t, nil
}

func startOfLast(file *os.File, lines int) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	block, limit := make([]byte, 64<<10), max(info.Size()-longestTail, 0)
	for end := info.Size() - 1; end > limit; { // the last byte belongs to the last line, whatever it is
		start := max(end-int64(len(block)), limit)
		n, err := file.ReadAt(block[:end-start], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		for i := n - 1; i >= 0; i-- {
			if block[i] == '\n' {
				if lines--; lines == 0 {
					return start + int64(i) + 1, nil
				}
			}
		}
		end = start
	}
	return limit, nil
}

func (t *tail) Read(p []byte) (int, error) {
	for t.ctx.Err() == nil {
		info, err := t.file.Stat()
		if err != nil {
			return 0, err
		}
		if info.Size() < t.offset { // a requeued job starts its file anew
			t.offset = 0
		}
		if left := info.Size() - t.offset; left > 0 {
			n, err := t.file.ReadAt(p[:min(int64(len(p)), left)], t.offset)
			if t.offset += int64(n); n > 0 {
				return n, nil
			} else if !errors.Is(err, io.EOF) {
				return 0, err
			}
		}
		if t.goesOn == nil {
			return 0, io.EOF
		}
		if time.Since(t.asked) > jobRest {
			if t.asked = time.Now(); !t.goesOn() {
				t.goesOn = nil // after one more look, for its last words
			}
		}
		select {
		case <-t.ctx.Done():
		case <-time.After(fileRest):
		}
	}
	return 0, t.ctx.Err()
}

func (t *tail) Close() error { return t.file.Close() }
