package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stream is File.Text for a file of any length.
func Stream(file io.Reader) io.Reader {
	return &lineEnds{text: transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))}
}

// lineEnds turns CR and CRLF into LF.
type lineEnds struct {
	text    io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.text.Read(p)
	kept := p[:0]
	for _, c := range p[:n] {
		switch {
		case c == '\r':
			kept = append(kept, '\n')
		case c != '\n' || !l.afterCR:
			kept = append(kept, c)
		}
		l.afterCR = c == '\r'
	}
	return len(kept), err
}
