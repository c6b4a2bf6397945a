package slurm

import "github.com/allot-project/allot/domain"

// ReadTRES reads what sacct says that a job took in all, and on how many nodes. Those of the cluster tell the size of a shard.
func ReadTRES(text string, nodes []domain.Node) (total domain.Amounts, nodeCount domain.Amount, err error) {
	t, err := parseTRES(text)
	return t.amounts(largestShard(nodes)), t["node"], err
}
