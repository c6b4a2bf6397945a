package event

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// Limits on webhooks.
const (
	MaxWebhookURLLength = 2000
	// SecretOverlap is how long a replaced secret still signs, beside the new one.
	SecretOverlap = 24 * time.Hour
	// DeliveryRetention is how long a delivery is kept, and DeliveriesKept how many finished ones of each webhook.
	DeliveryRetention = 30 * 24 * time.Hour
	DeliveriesKept    = 1000
)

// Webhook is an address that is told of some topics.
type Webhook struct {
	ID        int64
	Name, URL string
	Topics    []Topic
	// Paused keeps new messages from it, and holds back those that wait.
	Paused bool
}

// Check judges a webhook that is about to be saved.
func (w Webhook) Check() domain.Problems {
	var problems domain.Problems
	problems.Check("name", "Name", domain.CheckName(w.Name))
	problems.Check("url", "URL", CheckURL(w.URL, "https://hooks.example.com/allot", "the signature is what proves the sender"))
	if len(w.Topics) == 0 {
		problems.Add("events", "Choose at least one event.")
	}
	for _, topic := range w.Topics {
		if !slices.Contains(Topics(), topic) {
			problems.Add("events", "%s", domain.NotFound("event", string(topic)))
		}
	}
	return problems
}

// Version is a fingerprint of the settings, so that an edit can tell whether it was made to the current ones.
func (w Webhook) Version() string {
	digest := sha256.Sum256(fmt.Appendln(nil, w.Name, w.URL, w.Topics, w.Paused))
	return fmt.Sprintf("%x", digest[:8])
}

// Host is the part of the URL that can be shown anywhere. The rest may hold the receiver's own secret.
func (w Webhook) Host() string {
	address, err := url.Parse(w.URL)
	if err != nil {
		return ""
	}
	return address.Host
}

// CheckURL judges an address that Allot is to call. Its errors end with the example, or with why it takes no password.
func CheckURL(text, example, whyNoPassword string) error {
	address, err := url.Parse(text)
	switch {
	case text == "":
		return errors.New("is required")
	case len(text) > MaxWebhookURLLength:
		return fmt.Errorf("can have at most %d characters; this has %d", MaxWebhookURLLength, len(text))
	case err != nil, domain.CheckText(text) != nil, strings.Contains(text, " "), address.Hostname() == "", address.Scheme != "https" && address.Scheme != "http":
		return errors.New("must be an address such as " + domain.Quote(example))
	case address.User != nil:
		return errors.New("cannot hold a user name or password; " + whyNoPassword)
	}
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil {
		return CheckDestination(ip)
	}
	return nil // what a name leads to is judged at each connection
}

var (
	// nat64 addresses carry an IPv4 address in their last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// These services of AWS, Google Cloud and Alibaba Cloud are not at link-local addresses.
	metadataServices = []netip.Addr{netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("fd20:ce::254"), netip.MustParseAddr("100.100.100.200")}
)

// CheckDestination refuses the addresses at which clouds hand out a machine's credentials,
// and those of no single host. Private and loopback ones pass: that is where receivers usually run.
func CheckDestination(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	switch {
	case ip.IsLinkLocalUnicast(), slices.Contains(metadataServices, ip):
		return fmt.Errorf("cannot lead to %s, which is link-local or a cloud's metadata service", ip)
	case !ip.IsGlobalUnicast() && !ip.IsLoopback():
		return fmt.Errorf("cannot lead to %s, which is no single host", ip)
	}
	return nil
}

// DeliveryStatus is how far a message has come.
type DeliveryStatus string

// The statuses.
const (
	DeliveryPending   DeliveryStatus = "pending"
	DeliveryDelivered DeliveryStatus = "delivered"
	DeliveryFailed    DeliveryStatus = "failed" // and given up
)

// Delivery is one message on its way to one webhook.
type Delivery struct {
	ID, Webhook int64
	// MessageID is the same in every attempt, so that a receiver can drop repeats.
	MessageID string
	Topic     Topic
	Body      string
	Created   time.Time

	Status DeliveryStatus
	// Due is the time of the next attempt, while it is pending.
	Due      time.Time
	Attempts int
	// Outcome is that of the last attempt, which was made at Attempted.
	Attempted time.Time
	Outcome   string
}

// retryPauses follow the failed attempts in turn. They add up to a little over three days.
var retryPauses = []time.Duration{
	5 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// RetryPause returns how long to wait after a failure of the last attempt, and false if none follows. A test is tried once.
func (d Delivery) RetryPause() (time.Duration, bool) {
	if d.Topic == TopicTest || d.Attempts > len(retryPauses) {
		return 0, false
	}
	return retryPauses[d.Attempts-1], true
}
