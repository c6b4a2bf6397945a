package idle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// card is all the series of one card, taken together.
type card struct {
	Card
	node string
	// holders has, for each that has current readings, the time in which none of those is missing.
	holders map[Holder]domain.Interval
	// last is the time of its latest reading, and busy that of the latest which showed work, whoever did it.
	last, busy time.Time
	percent    float64
}

// idleSince reports whether no reading from a time on showed work, the latest included.
func (c *card) idleSince(t time.Time) bool { return c.busy.Before(t) && c.busy.Before(c.last) }

// holding is a card with the time in which it is known as one holder's.
type holding struct {
	*card
	holder Holder
	known  domain.Interval
}

// survey has the cluster's cards that have current readings.
type survey struct {
	byNode       map[string][]*card
	byPod, byJob map[string][]holding
	// stale counts the cards without current readings, and foreign those on no node of the cluster.
	stale, foreign int
}

func newSurvey(inventory domain.Inventory, all []Series, from, now time.Time) survey {
	type place struct {
		node string
		Card
	}
	cards, foreign := map[place]*card{}, map[place]bool{}
	for _, series := range all {
		node, found := nodeAmong(inventory, series.Hosts)
		if !found {
			foreign[place{strings.Join(series.Hosts, " "), series.Card}] = true
			continue
		}
		at := place{node, series.Card}
		if cards[at] == nil {
			cards[at] = &card{Card: series.Card, node: node, holders: map[Holder]domain.Interval{}}
		}
		cards[at].add(series, from, now)
	}

	s := survey{byNode: map[string][]*card{}, byPod: map[string][]holding{}, byJob: map[string][]holding{}, foreign: len(foreign)}
	for _, c := range cards {
		if len(c.holders) == 0 {
			s.stale++
			continue
		}
		s.byNode[c.node] = append(s.byNode[c.node], c)
		for holder, known := range c.holders {
			s.byPod[holder.Pod] = append(s.byPod[holder.Pod], holding{c, holder, known})
			s.byJob[holder.Job] = append(s.byJob[holder.Job], holding{c, holder, known})
		}
	}
	return s
}

func (c *card) add(series Series, from, now time.Time) {
	c.busy = domain.Later(c.busy, series.lastBusy())
	since, current := series.unbrokenSince(now)
	if !current {
		return
	}
	switch { // the series of a former holder ends earlier
	case series.last().After(c.last):
		c.last, c.percent = series.last(), series.meanAfter(from)
	case series.last().Equal(c.last):
		c.percent = max(c.percent, series.meanAfter(from))
	}
	if known, has := c.holders[series.Holder]; !series.Side && (!has || since.Before(known.From)) {
		c.holders[series.Holder] = domain.Interval{From: since, Until: series.last()}
	}
}

// nodeAmong also takes a host's full name for a node that goes by its short one.
func nodeAmong(inventory domain.Inventory, hosts []string) (string, bool) {
	for _, host := range hosts {
		short, _, _ := strings.Cut(host, ".")
		for _, name := range []string{host, short} {
			if _, exists := inventory.Node(name); exists {
				return name, true
			}
		}
	}
	return "", false
}

// CardUse is what one card of a node did since the previous round.
type CardUse struct {
	Index   string  `json:"index"`
	Percent float64 `json:"percent"`
	Idle    bool    `json:"idle,omitempty"`
}

func (s survey) nodes(from time.Time) map[string][]CardUse {
	nodes := make(map[string][]CardUse, len(s.byNode))
	for node, cards := range s.byNode {
		for _, c := range cards {
			nodes[node] = append(nodes[node], CardUse{c.Index, c.percent, c.idleSince(from)})
		}
		slices.SortFunc(nodes[node], func(a, b CardUse) int { return cmp.Or(len(a.Index)-len(b.Index), cmp.Compare(a.Index, b.Index)) })
	}
	return nodes
}
