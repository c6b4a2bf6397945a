package domain

import (
	"crypto/rand"
	"regexp"
	"strings"
	"sync/atomic"
)

// Stamp is what Allot leaves in a cluster to say which state it writes there. It is stored in the
// database first, so a cluster whose stamp the database lacks was written from another one: the
// later self of a restored backup, or that of a cluster which was removed and added again.
//
// It is the state's Digest and a random part. Revision numbers would not do, since those of a restored
// database meet the lost ones again. Nor would the digest alone, since a rollback repeats an old one.
type Stamp string

// NewStamp returns a stamp that no other database has. It is in lower case, since a scheduler may keep nothing else.
func NewStamp(digest string) Stamp { return Stamp(digest + "." + strings.ToLower(rand.Text())) }

var stampForm = regexp.MustCompile(`^[a-z0-9]{1,32}\.[a-z0-9]{1,32}$`)

// ReadStamp returns the empty stamp for text that is none.
func ReadStamp(text string) Stamp {
	if !stampForm.MatchString(text) {
		return ""
	}
	return Stamp(text)
}

// Digest returns that of the state which the stamp was made for.
func (s Stamp) Digest() string {
	digest, _, _ := strings.Cut(string(s), ".")
	return digest
}

// Digest stands for all that people have decided about a cluster, and that Allot writes into it.
func (s *State) Digest() string {
	var inMaintenance []string
	for i := range s.Inventory.Nodes {
		if node := &s.Inventory.Nodes[i]; node.Maintenance != nil {
			inMaintenance = append(inMaintenance, node.Name)
		}
	}
	mark := s.Cluster.Identity.Mark()
	latest, rest := latestDigest(s), Fingerprint([]any{mark, inMaintenance})
	known := latest.Load()
	if known == nil || known.rest != rest {
		known = &digest{whole: Fingerprint([]any{s.Plan, mark, inMaintenance}), rest: rest}
		latest.Store(known)
	}
	return known.whole
}

// digest is a state's, with that of all in it but the plan.
type digest struct{ whole, rest string }

var latestDigest = PlanMemo(func(Plan) *atomic.Pointer[digest] { return new(atomic.Pointer[digest]) })
