package planfile_test

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/internal/planfile"
)

const publishedSchema = "../../docs/plan.schema.json"

var update = flag.Bool("update", false, "write "+publishedSchema)

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	if *update {
		require.NoError(t, os.WriteFile(publishedSchema, planfile.Schema(), 0o644))
	}
	published, err := os.ReadFile(publishedSchema)
	require.NoError(t, err)
	assert.Equal(t, string(planfile.Schema()), string(published), "go test ./internal/planfile -update writes it")
}

// validator checks files as an editor would, with another YAML reader than Allot's.
func validator(t *testing.T) func(require.TestingT, string) error {
	schema, err := jsonschema.NewCompiler().Compile(publishedSchema)
	require.NoError(t, err)
	return func(t require.TestingT, text string) error {
		asJSON, err := yaml.YAMLToJSON([]byte(text))
		require.NoError(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		require.NoError(t, err)
		return schema.Validate(value)
	}
}

func TestTheSchemaTakesWhatIsWritten(t *testing.T) {
	validate := validator(t)
	require.NoError(t, validate(t, fixture(t)))
	rapid.Check(t, func(t *rapid.T) { require.NoError(t, validate(t, mustWrite(t, drawPlan(t)))) })
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/plans.md")
	require.NoError(t, err)
	costs, err := os.ReadFile("../../docs/costs.md")
	require.NoError(t, err)
	manual = append(manual, costs...)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		mustRead(t, example[1])
		assert.NoError(t, validator(t)(t, example[1]))
	}
}

func TestTheSchemaRefusesWhatTheReaderDoes(t *testing.T) {
	validate := validator(t)
	for _, text := range []string{
		"{queues: {}}", "{version: 2}", "{version: 1, queus: {}}", "{version: 1, currency: euro}", "{version: 1, prices: {2026-01-01: {gpu: }}}",
		"{version: 1, unmodelled: {lsf: {}}}",
		"{version: 1, queues: {a: {state: closed}}}", "{version: 1, queues: {a: {members: ann}}}", "{version: 1, queues: {a: {priority: 1001}}}",
		"{version: 1, queues: {a: {quota: {memory: 64}}}}", "{version: 1, queues: {a: {quota: {memory: 12XB}}}}", "{version: 1, queues: {a: {quota: {gpu: 5%}}}}",
		"{version: 1, queues: {a: {quota: {gpu: -1}}}}", "{version: 1, tenants: {a: {allocations: {default: {policies: {}}}}}}",
	} {
		_, err := read(text)
		assert.Error(t, err, text)
		assert.Error(t, validate(t, text), text)
	}
}
