package httpd

import (
	"context"
	"io"
	"log/slog"
	"mime"
	"net/http"
)

type servingKey struct{}

// WhileServing returns a request's context that also ends when the server begins to stop. An answer
// that could go on for ever needs it, or it would hold up the stop for all of the grace.
func WhileServing(request context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(request)
	serving, ok := request.Value(servingKey{}).(context.Context)
	if !ok {
		return ctx, cancel
	}
	stop := context.AfterFunc(serving, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// StreamText answers with plain text, and sends each piece as soon as it has been read.
func StreamText(w http.ResponseWriter, text io.Reader) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	out := flushing{w}
	_, _ = out.Write(nil)
	if _, err := io.Copy(out, text); err != nil {
		panic(http.ErrAbortHandler) // the status has been sent, and a part must not pass for the whole
	}
}

// Attach has the answer saved as a file.
func Attach(w http.ResponseWriter, name, mediaType string) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// StreamFile answers with a download that is too large to hold in memory.
func StreamFile(w http.ResponseWriter, log *slog.Logger, name, mediaType string, write func(io.Writer) error) {
	Attach(w, name, mediaType)
	if err := write(w); err != nil {
		log.Warn("a download broke off", "file", name, "error", err)
		panic(http.ErrAbortHandler) // as in StreamText
	}
}

type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.w).Flush()
}
