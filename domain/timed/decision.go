package timed

import (
	"fmt"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// ErrNoRequest is the answer for a request that does not exist, or that the reader may not see.
var ErrNoRequest = domain.Refuse(domain.ErrNotFound, "There is no such request.")

// RequestCase is a request with what it takes to judge it.
type RequestCase struct {
	Request
	// State is nil if there is no cluster of the name that the request gives.
	State   *domain.State
	Overlay Overlay
	// Decides is set if the reader may approve and decline it.
	Decides bool
}

// RequestSearch selects a page of the requests that a user may see.
type RequestSearch struct {
	Reader        domain.User
	Text          string        // a part of the user, cluster, queue or reason, in any letter case
	Status        RequestStatus // empty for any
	Offset, Limit int
}

// ExpectDecider refuses a reader who may not decide the request.
func (c RequestCase) ExpectDecider() error {
	if !c.Decides {
		return errNotDecider
	}
	return nil
}

// Decision is what someone does with a request.
type Decision struct {
	Request int64
	By      domain.User
	// Answer is a note to the requester. It is optional.
	Answer string
	// Version is that of the Offer that the approver saw. If it is empty, any will do.
	Version string
}

var errNotDecider = domain.Refuse(domain.ErrForbidden, "Only an admin of the queue's tenant can decide this request.")

// Approval is what approving a request does.
type Approval struct {
	Offer         Offer
	Before, After *domain.State
	Delta         domain.Delta
	// Warnings say if a budget is still spent afterwards.
	Warnings []string
}

// Preview says what the approval does, as far as the reader may know.
func (a Approval) Preview(reader domain.User) *explain.Preview {
	p := explain.NewPreview(a.Before, a.After, reader)
	p.Differences = domain.NewAccess(reader, a.Before.Plan).Differences(a.Delta)
	p.Warnings = append(p.Warnings, a.Warnings...)
	if r := a.Offer.Request; a.Offer.Until.Before(r.Until) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The grant ends sooner than was asked for, with the access of %s: on %s %s.",
			domain.Quote(r.User), a.Offer.Until.In(a.Before.Plan.Calendar().Zone()).Format("2 Jan 2006 at 15:04"), a.Before.Plan.Calendar()))
	}
	return p
}

// OfferFor returns the offer, if the decision is on that one and its maker may still make it.
func (d Decision) OfferFor(r Request, state *domain.State, overlay Overlay) (Offer, error) {
	access := domain.NewAccess(d.By, state.Plan)
	if !Decides(access, r) {
		return Offer{}, errNotDecider
	}
	offer, err := NewOffer(r, state, overlay, access.Sees)
	if err == nil && d.Version != "" && d.Version != offer.Version() {
		err = domain.Refuse(domain.ErrStale, "The queue has changed since you saw the preview. Look at it again.")
	}
	return offer, err
}

// Check refuses a decision on a request that no longer waits for one, or with a bad note.
func (d Decision) Check(r Request, now time.Time) error {
	if err := r.ExpectPending(now); err != nil {
		return err
	}
	var problems domain.Problems
	problems.Check("answer", "Note", domain.CheckReason(d.Answer))
	return problems.Err()
}

// ExpectOwner refuses anyone but the user who made the request.
func (r Request) ExpectOwner(user domain.User) error {
	if r.User != user.Name {
		return domain.Refuse(domain.ErrForbidden, "Only the user who made a request can withdraw it.")
	}
	return nil
}

// ExpectGrant refuses a request that gave nothing for a time.
func (r Request) ExpectGrant() error {
	if r.Status != RequestApproved || r.Until.IsZero() {
		return domain.Refuse(domain.ErrStale, "This request has no grant that could end.")
	}
	return nil
}

// Decides reports whether the user may approve or decline a request in their plan's cluster.
// One for a queue that does not exist, or was deleted, is left to the admins.
func Decides(a domain.Access, r Request) bool {
	return a.User().IsAdmin() || !r.Orphaned && a.Manages(r.Holder()) && (r.Tenant == "" || a.Reaches(r.Place.Parent()))
}
