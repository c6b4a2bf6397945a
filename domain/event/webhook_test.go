package event

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestDestinationsAreSingleHostsThatAreNotLinkLocal(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1": true, "::1": true, "10.1.2.3": true, "192.0.2.1": true, "2001:db8::1": true, "64:ff9b::192.0.2.1": true,
		"169.254.1.1": false, "::ffff:169.254.1.1": false, "64:ff9b::169.254.1.1": false, "fe80::1%eth0": false,
		"0.0.0.0": false, "::": false, "224.0.0.1": false, "255.255.255.255": false,
	} {
		assert.Equal(t, allowed, CheckDestination(netip.MustParseAddr(address)) == nil, address)
	}
	for _, address := range metadataServices {
		assert.Error(t, CheckDestination(address))
	}
}

func TestAWebhooksURLIsChecked(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "is required",
		"hooks.example/a":           "must be an address",
		"ftp://hooks.example":       "must be an address",
		"https://hooks.example/a b": "must be an address",
		"https://a:b@hooks.example": "user name or password",
		"http://[fe80::1]/":         "link-local",
		"https://hooks.example/" + strings.Repeat("a", MaxWebhookURLLength): "at most 2000",
	} {
		assert.ErrorContains(t, CheckURL(text, "https://hooks.example", "it is signed"), want, text)
	}
}

func FuzzWebhookURL(f *testing.F) {
	f.Add("https://hooks.example:8443/a?b=c")
	f.Add("http://[::1%25lo]/")
	f.Fuzz(func(t *testing.T, text string) {
		if CheckURL(text, "https://hooks.example", "it is signed") == nil {
			address, err := url.Parse(text)
			require.NoError(t, err)
			assert.Contains(t, []string{"http", "https"}, address.Scheme)
			assert.NotEmpty(t, Webhook{URL: text}.Host())
		}
	})
}

func TestOnlyNewsOfAnApplyIsAnnounced(t *testing.T) {
	refusing := func(queues ...string) domain.ApplyReport {
		report := domain.ApplyReport{Failed: map[string]string{}}
		for _, queue := range queues {
			report.Failed[queue] = "denied"
		}
		return report
	}
	for name, row := range map[string]struct {
		before, after domain.ApplyReport
		want          Topic
	}{
		"all is well":           {domain.ApplyReport{}, domain.ApplyReport{Pending: map[string]string{"a": "soon"}}, ""},
		"the plan fails":        {domain.ApplyReport{}, domain.ApplyReport{Failure: "no"}, TopicApplyFailed},
		"jobs cannot be read":   {domain.ApplyReport{}, domain.ApplyReport{JobsUnread: "no"}, TopicApplyFailed},
		"in other words":        {domain.ApplyReport{Failure: "no"}, domain.ApplyReport{Failure: "still no"}, ""},
		"one more queue fails":  {refusing("a"), refusing("a", "b"), TopicApplyFailed},
		"one queue fewer fails": {refusing("a", "b"), refusing("a"), ""},
		"nothing fails":         {refusing("a"), domain.ApplyReport{}, TopicApplyRecovered},
	} {
		var got Topic
		for _, m := range ApplyMessages((domain.Cluster{Enforcing: true, Report: row.before}), row.after) {
			got += m.Topic
		}
		assert.Equal(t, row.want, got, name)
		assert.Empty(t, ApplyMessages(domain.Cluster{Report: row.before}, row.after), "%s, without enforcement", name)
	}
}
