package idle_test

import (
	"go/scanner"
	"go/token"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
)

// Matchers go between the braces of a query, and must not be able to close them.
func FuzzMatchers(f *testing.F) {
	for _, seed := range []string{`{cluster="east", env=~"prod|test",}`, `a="\"}"`, `a="b"} or up{c="d"`, "a!~\"\\x00\xff\""} {
		f.Add(seed)
	}
	tidy := func(text string) (string, bool) {
		change := idle.SourceChange{Matchers: domain.Some(text)}
		source, _, problems := change.Apply(idle.Source{URL: "https://prometheus.example.com"}, idle.Secrets{})
		return source.Matchers, len(problems) == 0
	}
	f.Fuzz(func(t *testing.T, text string) {
		matchers, accepted := tidy(text)
		if !accepted {
			return
		}
		require.NoError(t, domain.CheckText(matchers))
		var words scanner.Scanner // PromQL has Go's strings
		words.Init(token.NewFileSet().AddFile("", -1, len(matchers)), []byte(matchers), func(_ token.Position, fault string) { t.Error(fault) }, 0)
		for _, word, _ := words.Scan(); word != token.EOF; _, word, _ = words.Scan() {
			assert.True(t, word.IsLiteral() || word.IsKeyword() || strings.Trim(word.String(), "!=~,;") == "", word)
		}
		again, accepted := tidy(matchers)
		assert.True(t, accepted, "the form can be saved again as it stands")
		assert.Equal(t, matchers, again)
	})
}
