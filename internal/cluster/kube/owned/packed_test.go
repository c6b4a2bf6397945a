package owned_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

func TestAPackedObjectLacksOnlyWhatNobodyReads(t *testing.T) {
	read := func(text string) *unstructured.Unstructured {
		u := &unstructured.Unstructured{}
		require.NoError(t, u.UnmarshalJSON([]byte(text)))
		return u
	}
	const metadata = `"apiVersion": "v1", "kind": "Queue", "spec": {"most": 3}, "metadata": {"namespace": "n", "name": "q", "uid": "u", "generation": 2,
		"resourceVersion": "7", "deletionTimestamp": "2026-01-02T00:00:00Z", "finalizers": ["f"], "labels": {"l": "1"}, "annotations": {"a": "2"}`
	const text = `{` + metadata + `, "creationTimestamp": "2026-01-01T00:00:00Z", "managedFields": [{"manager": "m"}]},
		"status": {"pending": 1, "usage": [1], "conditions": [{"type": "Active", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`
	whole := read(text)
	packed, _ := owned.Pack(whole)

	assert.Equal(t, read(`{`+metadata+`}, "status": {"pending": 1, "conditions": [{"type": "Active"}]}}`), packed.Unpack())
	assert.Equal(t, []string{"2", ""}, []string{packed.Annotation("a"), packed.Annotation("l")})
	assert.Equal(t, read(text), whole, "its argument stays as it was")
}
