package kueue

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/scenario"
)

func TestPartingLiftsAHoldUnlessTheQueueIsBetweenTenants(t *testing.T) {
	for cohort, want := range map[string]int64{"wanted": 6, "passed-through": 0} {
		quota := resourceQuota{Name: nvidiaGPU, NominalQuota: resource.MustParse("2"), BorrowingLimit: new(resource.MustParse("0"))}
		queue := &owned.Object{Key: owned.Key{Kind: clusterQueueKind, Name: "a"}, Body: owned.WithSpec[clusterQueueSpec]{Spec: clusterQueueSpec{
			CohortName: cohort, ResourceGroups: []resourceGroup{{Flavors: []flavorQuotas{{Name: "f", Resources: []resourceQuota{quota}}}}},
		}}}
		client := fake.NewSimpleDynamicClient(runtime.NewScheme(), scenario.Must(queue.Render(owned.Owner("lab"))))
		s := Scheduler{client: client, clusterName: "lab", held: map[owned.Key]hold{queue.Key: {"wanted", ceilings{{"f", nvidiaGPU}: resource.MustParse("8")}}}}
		require.NoError(t, s.Part(t.Context()))
		live := scenario.Must(client.Resource(clusterQueueKind.Resource).Get(t.Context(), "a", metav1.GetOptions{}))
		assert.Equal(t, want, readHolding(live).Groups[0].Flavors[0].Resources[0].BorrowingLimit.Value(), cohort)
	}
}
