package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheUseInASavedListOfNodesIsReal(t *testing.T) {
	c := newConsole(t)
	c.admin.postCluster("/clusters", "name=lab", "scheduler=slurm",
		"nodes=NodeName=g1 CPUAlloc=8 CPUTot=64 Gres=gpu:4(S:0-1) GresUsed=gpu:(null):3(IDX:0-2) RealMemory=512000 State=MIXED Partitions=gpu").wantSaved()
	for _, path := range []string{"/clusters/lab/nodes", "/clusters/lab/nodes/g1"} {
		text := c.admin.page(path).text("main")
		assert.Contains(t, text, "as it was when their list was saved", path)
		assert.NotContains(t, text, "made up", path)
	}
}
