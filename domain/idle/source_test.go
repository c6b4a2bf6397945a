package idle_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
)

func TestASourcesSettingsAreJudged(t *testing.T) {
	some := domain.Some[string]
	stored, kept := idle.Source{URL: "https://prometheus.invalid", Auth: idle.AuthToken}, idle.Secrets{Secret: "old"}
	for _, c := range []struct {
		change         idle.SourceChange
		field, message string
	}{
		{idle.SourceChange{URL: some("")}, "url", "is required"},
		{idle.SourceChange{URL: some("prometheus:9090")}, "url", "must be an address such as"},
		{idle.SourceChange{URL: some("https://me:secret@prometheus.invalid")}, "url", "their own fields"},
		{idle.SourceChange{URL: some("https://prometheus.invalid/graph?g0.expr=up")}, "url", "must end before"},
		{idle.SourceChange{URL: some("https://other.invalid")}, "secret", "Give the token again"},
		{idle.SourceChange{Auth: domain.Some(idle.AuthPassword), User: some("me")}, "secret", "The password is required"},
		{idle.SourceChange{Auth: domain.Some(idle.AuthPassword), Secret: some("x")}, "user", "needs a user name"},
		{idle.SourceChange{Auth: domain.Some(idle.AuthNone), Secret: some("x")}, "auth", "token or a password"},
		{idle.SourceChange{Secret: some("two\nlines")}, "secret", "one line"},
		{idle.SourceChange{CA: some("not a certificate")}, "ca", "must be in PEM"},
		{idle.SourceChange{Matchers: some(`cluster=east`)}, "matchers", "must look like"},
		{idle.SourceChange{Matchers: some(`a="b"} or {c="d"`)}, "matchers", "must look like"},
		{idle.SourceChange{Matchers: some(`__name__="up"`)}, "matchers", "must look like"},
		{idle.SourceChange{Matchers: some(`a=~"("`)}, "matchers", "`a` that cannot be read"},
		{idle.SourceChange{Matchers: some(strings.Repeat(`a="b",`, 200))}, "matchers", "at most 1000"},
	} {
		_, _, problems := c.change.Apply(stored, kept)
		assert.Contains(t, problems.Of(c.field), c.message)
	}

	source, secrets, problems := idle.SourceChange{Matchers: some(`{ cluster = "e\"}st" ,env!~"a|b", }`)}.Apply(stored, kept)
	assert.Empty(t, problems)
	assert.Equal(t, `cluster="e\"}st", env!~"a|b"`, source.Matchers)
	assert.Equal(t, kept, secrets)

	_, secrets, problems = idle.SourceChange{Auth: domain.Some(idle.AuthNone)}.Apply(stored, kept)
	assert.Empty(t, problems)
	assert.Zero(t, secrets)
}
