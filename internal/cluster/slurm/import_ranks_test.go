package slurm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

func TestWhichOfOverlappingPartitionsBecomesThePool(t *testing.T) {
	for conf, want := range map[string]string{
		sample(t, "scavenge.conf"): "gpu",
		"P=gpu Nodes=n[1-4]\nP=scavenge Nodes=n[1-5] Default=YES PreemptMode=CANCEL":                                    "gpu",
		"PreemptMode=REQUEUE\nP=lab1 Nodes=n[1-2] PriorityTier=9\nP=lab2 Nodes=n3 PriorityTier=9\nP=spare Nodes=n[1-5]": "lab1 lab2",
		"PreemptMode=REQUEUE\nP=gpu Nodes=n[1-8]\nP=urgent Nodes=n1 PriorityTier=9":                                     "gpu",
		"P=gpu Nodes=n[1-8]\nP=debug Nodes=n1 Default=YES PriorityTier=9":                                               "gpu",
		"P=gpu Nodes=n[1-4]\nP=old Nodes=n[1-5] State=INACTIVE\nP=admin Nodes=n[1-6] RootOnly=YES":                      "gpu",
		"P=gpu Nodes=n[1-2]\nP=low1 Nodes=n1 PreemptMode=CANCEL\nP=low2 Nodes=n2 PreemptMode=CANCEL":                    "gpu",
		"P=gpu Nodes=n1 Default=YES\nP=spare Nodes=n[1-9] PreemptMode=CANCEL":                                           "gpu",
		"P=long Nodes=n[1-4]\nP=short Nodes=n[1-4] Default=YES":                                                         "short",
		"P=spot Nodes=n5 PreemptMode=CANCEL\nP=gpu Nodes=n[1-4]":                                                        "gpu spot",
	} {
		plan, _ := imported(t, strings.ReplaceAll(conf, "P=", "PartitionName="), sample(t, "plain.dump"))
		assert.Equal(t, want, strings.Join(domain.SortedNames(plan.Queues["vision"].Allocations), " "), conf)
	}
}

func TestPartitionsAreReadAsScontrolShowsThem(t *testing.T) {
	const shown = "PartitionName=east\n   AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL\n   AllocNodes=ALL Default=NO QoS=N/A\n   MaxTime=02:00:00\n" +
		"   Nodes=b\n   State=UP TotalCPUs=64 TotalNodes=1 SelectTypeParameters=NONE\n   TRES=cpu=64,mem=512G,node=1\n"
	for _, text := range []string{shown, strings.ReplaceAll(shown, "\n  ", "")} {
		plan, losses := imported(t, text)
		assert.Equal(t, []string{"default", "east"}, plan.PoolNames())
		assert.Equal(t, []string{"0, line 1: Partition east: A plan has no place for these, which stay in slurm.conf: `MaxTime=02:00:00`."}, losses)
	}
}
