package textfile_test

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/internal/textfile"
)

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{"a: 1\n---\n- b\n", "\xff\xfea\x00:\x00", "a: &x [1]\nb: [*x, *x]", "a: &x [*x]", "a:\n\t- b", "{{{{"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file := textfile.File{Name: "plan.yaml", Content: content}
		if text, err := file.Text(); err == nil {
			assert.True(t, utf8.Valid(text))
		}
		if _, err := file.YAML(); err != nil {
			var located *textfile.Error
			require.ErrorAs(t, err, &located)
			assert.Equal(t, file.Name, located.File)
		}
	})
}

// A file reads the same whole and as a stream, however that is cut.
func FuzzStream(f *testing.F) {
	for _, seed := range []string{"a\r\nb\r\r\n", "\uFEFFa\r", "\xff\xfea\x00\r\x00\n\x00", "caf\xe9\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		whole, err := textfile.File{Content: content}.Text()
		if err != nil {
			return
		}
		streamed, err := io.ReadAll(textfile.Stream(iotest.OneByteReader(bytes.NewReader(content))))
		require.NoError(t, err)
		assert.Equal(t, string(whole), string(streamed))
	})
}
