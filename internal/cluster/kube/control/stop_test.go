package control

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic/fake"

	"github.com/allot-project/allot/domain"
)

func TestAStopThatFindsNothingIsRefused(t *testing.T) {
	ended := corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "p", UID: "1"},
		Status: corev1.PodStatus{Phase: corev1.PodFailed},
	}
	scheme := runtime.NewScheme()
	require.NoError(t, corev1.AddToScheme(scheme))
	n := &Namespace{&Client{Dynamic: fake.NewSimpleDynamicClient(scheme, &ended)}, "ns", []corev1.Pod{ended}, map[schema.GroupVersionKind]map[types.UID]*Ref{}}
	isOwn := func(*corev1.Pod) bool { return true }
	require.ErrorIs(t, n.Stop(t.Context(), nil, isOwn), domain.ErrStale)
	require.NoError(t, n.Stop(t.Context(), []Ref{RefTo(&ended)}, isOwn), "one that has ended is as good as stopped")
}
