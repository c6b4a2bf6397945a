package yarn

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// One odd application must not keep the cluster's others from being stored.
func FuzzApplication(f *testing.F) {
	const containers = `{"container": {"assignedNodeId": "h0:8041", "startedTime": "1500", "allocatedResources": {"entry": {"key": "vcores", "value": "2"}}}}`
	f.Add(`{"id": "application_1_1", "queue": "root.a", "user": "ann", "name": "a\u0000", "state": "RUNNING", "startedTime": 1000, "runningContainers": 1,
		"resourceInfo": {"resourceUsagesByPartition": [{"partitionName": "", "used": {"memory": 1024, "vCores": 2}}]},
		"resourceRequests": [{"resourceName": "*", "numContainers": 2, "capability": {"memory": 512, "vCores": 1}}],
		"timeouts": {"timeout": [{"expiryTime": "2030-01-01T00:00:00.000+0000"}]}}`, containers)
	f.Add(`{"id": "application_1_2", "queue": "a", "state": "KILLED", "diagnostics": "was killed by user bob", "launchTime": 2000, "finishedTime": 9000,
		"resourceSecondsMap": {"entry": {"key": "memory-mb", "value": "7000"}, "entry": {"key": "yarn.io/gpu", "value": "3"}}}`, "{}")
	f.Add(`{"id": "\u0000", "queue": "a"}`, "{}")
	f.Add(`{"id": "late", "queue": "a", "startedTime": 999999999999999999}`, "{}")
	inventory := inventoryOf(f, plain)
	places := newPlaces(stateOf(planOf(func(domain.Plan, *domain.Queue) {}), inventory), nil)
	places.queues["root.a"], places.queues["a"] = "a", "a"
	f.Fuzz(func(t *testing.T, text, containers string) {
		var app endedApplication
		var held struct{ Container list[container] }
		if json.Unmarshal([]byte(text), &app) != nil || json.Unmarshal([]byte(containers), &held) != nil {
			return
		}
		app.containers = held.Container
		job, isOurs := places.job(app.application)
		if !isOurs {
			return
		}
		exit := new(history).exit(job, app, places)
		stored, err := json.Marshal([]any{job, exit})
		require.NoError(t, err)
		assert.NotContains(t, strings.ReplaceAll(string(stored), `\\`, ""), `\u0000`, "which PostgreSQL refuses")
		for _, job := range []domain.Job{job, exit.Job} {
			assert.Positive(t, job.Pods)
			for r, amount := range job.Requests {
				assert.Positive(t, amount, r)
			}
		}
	})
}

// Whatever is read from the reply of the configuration's API can be exported.
func FuzzConfigurationInJSON(f *testing.F) {
	f.Add([]byte(`{"property": [{"name": "yarn.scheduler.capacity.root.queues", "value": "a"}, {"name": "yarn.scheduler.capacity.root.a.capacity", "value": 100},
		{"name": "yarn.scheduler.capacity.root.a.acl_submit_applications", "value": ""}]}`))
	inventory := inventoryOf(f, plain)
	f.Fuzz(func(t *testing.T, content []byte) {
		result, err := Dialect{}.Import([]textfile.File{{Content: content}}, inventory)
		if err != nil {
			require.ErrorAs(t, err, new(*textfile.Error))
			return
		}
		exported(t, result.Plan, inventory)
	})
}

// A login is accepted only with a key of its principal, and no message quotes a key.
func FuzzLogin(f *testing.F) {
	keys := keytab.New()
	require.NoError(f, keys.AddEntry("allot", "LAB", "secret", time.Unix(0, 0), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	file, err := keys.Marshal()
	require.NoError(f, err)
	f.Add(file, "[libdefaults]\n default_realm = LAB\n[realms]\n LAB = {\n kdc = localhost\n }\n[domain_realm]\n .lab = LAB\n")
	f.Add(file[:len(file)-9], "[realms]\nLAB = { }\n}")
	key := string(keys.Entries[0].Key.KeyValue)
	f.Fuzz(func(t *testing.T, file []byte, conf string) {
		login := domain.Login{Keytab: file, KerberosConfig: []byte(conf)}
		_, k, problems := readLogin(domain.Origin{Settings: domain.SchedulerSettings{User: "allot"}, Login: login})
		for _, problem := range problems {
			assert.Contains(t, []string{"keytab", "krb5_conf"}, problem.Field)
			assert.NotContains(t, problem.Message, key)
		}
		if len(problems) == 0 && k != nil {
			assert.Contains(t, fmt.Sprint(k.keys.Entries), "allot@"+k.realm)
		}
	})
}
