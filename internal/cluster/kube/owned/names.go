package owned

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// KeyPrefix starts each of Allot's labels and annotations.
	KeyPrefix = "allot-project.github.io/"

	// OwnerLabel marks an object as Allot's, and holds the cluster's [Owner].
	OwnerLabel = KeyPrefix + "cluster"
	// PoolLabel holds the name of a node's pool.
	PoolLabel = KeyPrefix + "pool"
	// FingerprintAnnotation is a hash of what Allot last wrote. It tells a
	// change of plan from a change that someone else made.
	FingerprintAnnotation = KeyPrefix + "fingerprint"
)

// Owner returns the mark of a cluster's objects, from Allot's name for the cluster.
func Owner(clusterName string) string { return GenerateName("", clusterName) }

const hashLength = 12

var notPlain = regexp.MustCompile(`[^a-z0-9]+`)

// isOdd is false for lower-case letters and digits with single dashes between them.
func isOdd(part string) bool {
	isOther := func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return part == "" || part[0] == '-' || part[len(part)-1] == '-' || strings.Contains(part, "--") || strings.ContainsFunc(part, isOther)
}

// GenerateName returns a DNS label that no other list of parts gets. Plain
// parts hold no "--", so they stay readable when joined by it; anything else
// is simplified, and told apart by "---" and a hash.
func GenerateName(prefix string, parts ...string) string {
	name := prefix + strings.Join(parts, "--")
	if len(name) <= validation.DNS1123LabelMaxLength && !slices.ContainsFunc(parts, isOdd) {
		return name
	}
	return WithHash(Simplify(name), "---", parts)
}

// Simplify leaves only lower-case letters and digits in a name, with a dash for all else.
func Simplify(name string) string { return notPlain.ReplaceAllString(strings.ToLower(name), "-") }

// WithHash ends name with a hash of parts, shortening it to fit a label value.
func WithHash(name, separator string, parts []string) string {
	suffix := separator + hash([]byte(strings.Join(parts, "\x00")))
	name = name[:min(len(name), validation.DNS1123LabelMaxLength-len(suffix))]
	return strings.Trim(name, "-") + suffix
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])[:hashLength]
}
