package whatif

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"

	"github.com/allot-project/allot/domain"
)

// maxProposalBytes is the most that a proposal's text may unpack to.
const maxProposalBytes = 16 << 20

// Proposal is the entries that a previewed change would leave in the plan. One that is nil would be removed.
// It travels with the preview, so that nothing is stored for one. Whoever takes it back must check it like any change.
type Proposal struct {
	// Cluster is empty if there is nothing to replay.
	Cluster string                    `json:"-"`
	Pools   map[string]*domain.Pool   `json:"pools,omitempty"`
	Tenants map[string]*domain.Tenant `json:"tenants,omitempty"`
	Queues  map[string]*domain.Queue  `json:"queues,omitempty"`
	Billing *domain.Billing           `json:"billing,omitempty"`
}

// NewProposal takes from a changed state the entries that some differences are about.
func NewProposal(after *domain.State, differences []domain.Difference) Proposal {
	if !after.Cluster.Live() || len(differences) == 0 {
		return Proposal{}
	}
	p := Proposal{Cluster: after.Cluster.Name, Pools: map[string]*domain.Pool{}, Tenants: map[string]*domain.Tenant{}, Queues: map[string]*domain.Queue{}}
	for _, d := range differences {
		switch h := d.Part.Holder; {
		case d.Part.Billing != "":
			p.Billing = new(after.Plan.Billed())
		case h.IsQueue():
			p.Queues[h.Name] = entry(after.Plan.Queues, h.Name)
		case h.Name != "":
			p.Tenants[h.Name] = entry(after.Plan.Tenants, h.Name)
		case d.Part.Pool != "":
			p.Pools[d.Part.Pool] = entry(after.Plan.Pools, d.Part.Pool)
		}
	}
	return p
}

func entry[V any](entries map[string]V, name string) *V {
	if value, has := entries[name]; has {
		return &value
	}
	return nil
}

// On returns a copy of the plan with the proposal's entries.
func (p Proposal) On(plan domain.Plan) domain.Plan {
	plan = plan.Clone()
	put(plan.Pools, p.Pools)
	put(plan.Tenants, p.Tenants)
	put(plan.Queues, p.Queues)
	if p.Billing != nil {
		plan.Billing = p.Billing
	}
	return plan.Clone() // which fills in the maps that JSON left out
}

func put[V any](entries map[string]V, changes map[string]*V) {
	for name, value := range changes {
		if delete(entries, name); value != nil {
			entries[name] = *value
		}
	}
}

// Text is fit for an address, and empty if there is nothing to replay.
func (p Proposal) Text() string {
	if p.Cluster == "" {
		return ""
	}
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.DefaultCompression) // neither the level, these types nor a buffer can fail
	_ = json.NewEncoder(packer).Encode(p)
	_ = packer.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

var errBadProposal = errors.New("is damaged or incomplete: open it again from its preview")

// ParseProposal reads a Text. Its error finishes a sentence that starts with the field's label.
func ParseProposal(text string) (p Proposal, err error) {
	packed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return p, errBadProposal
	}
	content, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), maxProposalBytes))
	if err != nil || domain.CountValues(content) > domain.MaxPlanValues || json.Unmarshal(content, &p) != nil {
		return Proposal{}, errBadProposal
	}
	return p, nil
}
