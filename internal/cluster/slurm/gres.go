package slurm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

const (
	shards domain.Sharing = "Slurm shards"
	// assumedShard is the size of a shard on a card whose memory is not known.
	assumedShard = domain.SharedGiB
	// unitsPerCard is how many compute units, the "g" of a MIG profile, most cards have.
	unitsPerCard = 7
)

var (
	// gresDetail is as in "gpu:v100:8(S:0-1)" and "gpu:v100:2(IDX:0,3)".
	gresDetail = regexp.MustCompile(`\([^)]*\)|:no_consume`)
	// cardShares has the use of each card in "shard:a100:3(2/4,1/4,0/4)".
	cardShares = regexp.MustCompile(`[(,]0*[1-9]\d*/\d+`)
	// cardMemory is a feature or a GPU's type that ends like "a100_80gb".
	cardMemory = regexp.MustCompile(`(?i)(?:^|[_-])([1-9]\d{0,2})gb$`)
)

// parseGRES reads "gpu:a100:4(S:0-1),shard:32" as TRES, each type also under its plain name.
func parseGRES(text string) (t tres, unread []string) {
	t = tres{}
	for _, item := range splitList(gresDetail.ReplaceAllString(text, "")) {
		parts := strings.FieldsFunc(strings.ToLower(item), func(r rune) bool { return r == ':' })
		if len(parts) < 2 || len(parts) > 3 {
			unread = append(unread, item)
			continue
		}
		name := gresPrefix + strings.Join(parts[:len(parts)-1], ":")
		n, ok := parseCount(parts[len(parts)-1], false)
		if !ok || !tresName.MatchString(name) {
			unread = append(unread, item)
			continue
		}
		t[name] = t[name].Plus(n)
		if plain := gresPrefix + parts[0]; plain != name {
			t[plain] = t[plain].Plus(n)
		}
	}
	return t, unread
}

// countResources counts a card as whole or as its MIG slices. A whole one with shards counts as their memory too, since a job can have it either way.
func countResources(node *domain.Node, installed, used tres, features []string) {
	var models []string
	var units domain.Amount
	for _, name := range domain.SortedNames(installed) {
		kind, isGPU := strings.CutPrefix(name, tresGPU+":")
		if !isGPU {
			continue
		}
		node.Labels[gpuLabel+kind] = "true"
		if profile := migProfile.FindStringSubmatch(kind); profile != nil {
			compute, _ := parseCount(profile[1], false)
			units = units.Plus(installed[name].Times(compute))
			kind = strings.TrimRight(strings.TrimSuffix(kind, profile[0]), "_-")
		}
		if kind != "" && !slices.Contains(models, kind) {
			models = append(models, kind)
		}
	}

	whole := installed.amounts(1)[domain.GPU]
	gpus := domain.GPUs{Model: strings.Join(models, ", "), Cards: whole.Plus(domain.DivideUp(units, unitsPerCard))}
	for _, text := range slices.Concat(models, features) {
		if match := cardMemory.FindStringSubmatch(text); match != nil && gpus.Cards > 0 && gpus.MemoryPerCard == 0 {
			gpus.MemoryPerCard, _ = parseCount(match[1]+"G", true)
		}
	}
	if units > 0 {
		gpus.Sharing = domain.MIG
		node.Notes = append(node.Notes, "Slurm does not count the physical cards, so their number is estimated from the MIG slices.")
	}
	if installed[tresShard] > 0 { // without a whole card, they are on the slices
		gpus.BothWays = min(cmp.Or(shardedCards(installed, installed), gpus.Cards), gpus.Cards)
	}
	if whole > 0 && installed[tresShard] > 0 {
		gpus.Sharing, gpus.SlotsPerCard = shards, domain.DivideUp(installed[tresShard], shardedCards(installed, installed))
		if gpus.MemoryPerCard == 0 {
			node.Notes = append(node.Notes, fmt.Sprintf(
				"No feature such as `80gb` gives the cards' memory, so a shard counts as %s.", domain.SharedGPU.Format(assumedShard)))
		}
	}

	shard := shardOf(gpus)
	node.GPU, node.Installed, node.Used = gpus, installed.amounts(shard), used.amounts(shard)
}

// shardedCards returns how many of the whole cards in t have shards. If those have types, only cards of the same types do.
func shardedCards(installed, t tres) domain.Amount {
	var has, typed domain.Amount
	for name := range installed {
		if kind, is := strings.CutPrefix(name, tresShard+":"); is {
			has, typed = has.Plus(installed[tresGPU+":"+kind]), typed.Plus(t[tresGPU+":"+kind])
		}
	}
	if has == 0 {
		return t.amounts(1)[domain.GPU]
	}
	return typed
}

// countSharedCards takes the shards of a card that a job has whole, and the whole of a card on which jobs have shares.
func countSharedCards(node *domain.Node, installed, used tres, gresUsed string) {
	shared := domain.Amount(len(cardShares.FindAllString(gresUsed, -1)))
	if gpus := node.GPU; gpus.Sharing == shards {
		shared = max(shared, domain.DivideUp(used[tresShard], gpus.SlotsPerCard)) // Slurm 22.05 does not list the cards
		node.Used.Add(domain.Amounts{domain.SharedGPU: shardedCards(installed, used).Times(gpus.SlotsPerCard).Times(shardOf(gpus))})
	}
	if shared > 0 && node.GPU.Sharing != domain.MIG {
		node.Used[domain.GPU] = min(node.Used[domain.GPU].Plus(shared), node.Installed[domain.GPU])
	}
}

func shardOf(gpus domain.GPUs) domain.Amount {
	return cmp.Or(gpus.MemoryPerCard.Scale(1, gpus.SlotsPerCard), assumedShard)
}

// largestShard is the size by which a limit in shards holds on all of the nodes.
func largestShard(nodes []domain.Node) domain.Amount {
	var largest domain.Amount
	for _, node := range nodes {
		if node.GPU.Sharing == shards {
			largest = max(largest, shardOf(node.GPU))
		}
	}
	return cmp.Or(largest, assumedShard)
}
