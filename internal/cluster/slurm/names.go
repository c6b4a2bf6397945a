package slurm

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/allot-project/allot/domain"
)

const (
	rootAccount = "root"
	// maxName is as much of a name as the unique keys of slurmdbd's tables look at.
	maxName = 42
)

// plainName is a name that Slurm's commands take as one name: not as a list, a range, a quotation or an option.
var plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._@-]*$`)

// notPlain is a character that no plainName has.
var notPlain = regexp.MustCompile(`[^A-Za-z0-9._@-]`)

// names makes the names of what Allot writes for the cluster of this name.
// No name in a plan has a dot, so no two come out the same.
type names string

// owner marks Allot's accounts, as their organization, and its QOS, as their description.
func (n names) owner() string { return "allot." + string(n) }

// account reads as "lab.default.vision" for a queue, "lab.default.research.tenant", and "lab.default" for the whole pool.
func (n names) account(pool string, h domain.Holder) string {
	switch {
	case h.IsQueue():
		return shorten(string(n), pool, h.Name)
	case h.Name == domain.RootTenant:
		return shorten(string(n), pool)
	default:
		return shorten(string(n), pool, h.Name, "tenant")
	}
}

func (n names) qos(queue string) string { return shorten(string(n), queue) }

func (n names) protectedQOS(pool, queue string) string {
	return shorten(string(n), pool, queue, "protected")
}

// sliceQOS reads as "lab.default.vision.1g.10gb", and ends in "1g.10gb_me" for the profile "1g.10gb+me".
func (n names) sliceQOS(pool, queue string, slice domain.Resource) string {
	profile := strings.ToLower(strings.TrimPrefix(string(slice), migPrefix))
	return shorten(string(n), pool, queue, notPlain.ReplaceAllString(profile, "_"))
}

// mayOwn reports whether an account's name starts like those of Allot's, shortened or not.
func (n names) mayOwn(account string) bool {
	prefix := string(n) + "."
	return strings.HasPrefix(account, prefix[:min(len(prefix), maxName/2)])
}

func shorten(parts ...string) string {
	name := strings.Join(parts, ".")
	if len(name) <= maxName {
		return name
	}
	hash := fmt.Sprintf("_%.5x", sha256.Sum256([]byte(name)))
	return name[:maxName-len(hash)] + hash
}

// whyNoMember says why Slurm would take the name for someone else's, or returns "".
func whyNoMember(user string) string {
	switch {
	case !plainName.MatchString(user) || len(user) > maxName:
		return "it is not a Unix name"
	case user != strings.ToLower(user):
		return "sacctmgr would change it to lowercase"
	case strings.Trim(user, "0123456789") == "":
		return "Slurm would read it as a user ID"
	default:
		return ""
	}
}
