package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

// bind creates a namespace in which everyone may submit, and makes queue "a", of 2 GPUs, its default.
func (s *suite) bind(t *testing.T, namespace string) {
	t.Helper()
	cluster, has := s.driver.(Namespaces)
	require.True(t, has, "the driver has no namespaces")
	require.NoError(t, cluster.AddNamespace(t.Context(), namespace))
	s.createQueue(t, "a", "gpu_mode=limit", "gpu=2", "namespaces="+namespace, "default_in="+namespace)
}

func jobIn(namespace, queue, user string) Job {
	job := GPUJob(queue, user)
	job.Namespace = namespace
	return job
}

func (s *suite) testNamespaces(t *testing.T) {
	const namespace = "team"
	s.bind(t, namespace)
	s.applied(t, "a")
	s.ledger.Refused(t, jobIn(namespace, "none", stranger)) // so the API server goes by what it has stored
	s.ledger.Submit(t, 3, jobIn(namespace, "", stranger))
	s.ledger.Settles(t, ByUser, Counts{stranger: 2})
}

func (s *suite) testGroups(t *testing.T) {
	s.letsIn(t, "chemistry", GroupMember, "groups="+Group)
}

func (s *suite) testServiceAccounts(t *testing.T) {
	s.letsIn(t, "pipelines", "system:serviceaccount:pipelines:argo", "service_accounts=pipelines/argo")
}

// letsIn checks that a field of queue "b" admits a user, and nobody else. Where there are namespaces, it holds only in the queue's.
func (s *suite) letsIn(t *testing.T, namespace, user string, fields ...string) {
	if s.driver.Dialect().Support(domain.FeatureNamespaces).Fidelity == domain.NotEnforceable {
		namespace = ""
	} else {
		s.bind(t, namespace)
		fields = append(fields, "namespaces="+namespace)
	}
	s.createQueue(t, "b", fields...)
	s.applied(t, "b")
	s.ledger.Refused(t, jobIn(namespace, "b", stranger))
	s.ledger.Submit(t, 1, jobIn(namespace, "b", user))
	s.ledger.Reaches(t, ByUser, Counts{user: 1})
}
