package jobfile_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/jobfile"
)

const header = jobfile.Header + "\n"

var reader = jobfile.Reader{Name: "jobs.csv", Zone: time.FixedZone("", 3600), Nodes: []domain.Node{{
	Installed: domain.Amounts{domain.SharedGPU: 32 * domain.SharedGiB}, GPU: domain.GPUs{MemoryPerCard: 16 * domain.SharedGiB},
}}}

// rewritten reads a file, and returns the rows as Allot writes them.
func rewritten(text string) (string, error) {
	var file bytes.Buffer
	err := jobfile.Write(&file, func(write func(jobfile.Row) error) error { return reader.InOrder(strings.NewReader(text), write) })
	return strings.TrimPrefix(file.String(), header), err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = "train,vision,ann,2026-03-01T08:00:00Z,5400,2,4,16Gi,1\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(header+want, ",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"its own":       header + want,
		"UTF-16":        utf16,
		"old line ends": strings.ReplaceAll(header+want, "\n", "\r"),
		"seconds":       header + "train,vision,ann,1772352000,1h30m,2,4000m,16,1",
		"a spreadsheet": "\uFEFFMarch;;\r\n\r\nGPUs;Queue;Name;User;Submitted;Duration;Replicas;CPU;Memory;Note\r\n;;;\r\n1.0;Vision; train ;ann;2026-03-01 09:00;1:30:00;2;4;16GiB;\"a;b\"\r\n",
		"sacct -P": "JobID|JobName|Account|User|Submit|Elapsed|AllocTRES|ReqTRES\n" +
			"7|train|lab.default.vision|ann|2026-03-01T09:00:00|01:30:00|billing=8,cpu=8,gres/gpu:a100=2,gres/gpu=2,mem=32G,node=2|cpu=1\n" +
			"7.batch|batch|lab.default.vision||2026-03-01T09:00:00|01:30:00|cpu=4,node=1|\n",
		"sacct": "JobName  Account  User              Submit ElapsedRaw                         AllocTRES \n" +
			"------- -------- ----- ------------------- ---------- --------------------------------- \n" +
			"  train   vision   ann 2026-03-01T09:00:00       5400   cpu=8,gres/gpu=2,mem=32G,node=2 \n",
	} {
		got, err := rewritten(text)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestRowsComeInOrderWithTheirCards(t *testing.T) {
	got, err := rewritten(header + "=c,q,,30,0,1,0,0,nvidia.com/mig-1g.10gb=2\na,q,,10,1,,1,1,0.5\nb,q,,20,1,1,1,1,4Gi\n")
	require.NoError(t, err)
	assert.Equal(t, "a,q,,1970-01-01T00:00:10Z,1,1,1,1Gi,8Gi\nb,q,,1970-01-01T00:00:20Z,1,1,1,1Gi,4Gi\n'=c,q,,1970-01-01T00:00:30Z,0,1,0,0,nvidia.com/mig-1g.10gb=2\n", got)
}

func TestAJobThatNeverRanHasNoDuration(t *testing.T) {
	const want = "j,q,ann,1970-01-01T00:00:10Z,unknown,1,1,1Gi,1\n"
	for _, text := range []string{header + want, "JobName|Account|User|Submit|Elapsed|AllocTRES|ReqTRES\nj|q|ann|10|00:00:00||cpu=1,gres/gpu=1,mem=1G,node=1\n"} {
		got, err := rewritten(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestABadRowGetsItsLineAndCause(t *testing.T) {
	for row, cause := range map[string]string{
		"j,q,u,01/02/2026,1,1,1,1,1":    "The time of submission `01/02/2026` must be a time such as",
		"j,q,u,1772352000000,1,1,1,1,1": "not milliseconds",
		"j,q,u,0,-5,1,1,1,1":            "The duration `-5` must be",
		"j,q,u,0,NaN,1,1,1,1":           "The duration `NaN` must be",
		"j,q,u,0,1,0,1,1,1":             "The number of replicas `0` must be from 1",
		"j,q,u,0,1,1,1,16GB,1":          "The memory `16GB` cannot have the unit",
		"j,q,u,0,1,1,1,1,1.5":           "The gpu `1.5` must be a whole number",
		"j,,u,0,1,1,1,1,1":              "The queue is blank",
		"j,q,u,0,1,1,1,1":               "only 8 of the header's 9 cells",
		"j,q,u,0,1,1,0,5,1,1":           "has 10 cells",
		`"j,q,u,0,1,1,1,1,1`:            "quotation mark",
	} {
		got, err := rewritten(header + "good,q,u,0,1,1,1,1,1\n\n" + row + "\n")
		require.ErrorContains(t, err, "jobs.csv, line 4: ", row)
		assert.ErrorContains(t, err, cause)
		assert.Empty(t, got, "nothing is replayed")
	}
	_, err := rewritten("name,queue,submitted,cpu,memory,gpu\n")
	assert.ErrorContains(t, err, "The header lacks `duration`")
	_, err = rewritten(header + strings.Repeat("x\n", 100))
	assert.ErrorContains(t, err, "stopped after 20 bad rows")
}

func FuzzWhatIsReadCanBeWrittenAndReadAgain(f *testing.F) {
	f.Add(header + "train,vision,ann,2026-03-01T08:00:00Z,5400,2,4,16Gi,0.25\nb,q,,1,1-00:00:01,,,,a.io/b=1\n")
	f.Add("Account|Submit|Start|End|ReqTRES\nq|2026-03-01T09:00:00|None|Unknown|cpu=3,node=2,gres/shard=1\n")
	f.Add("Account Submit Elapsed ReqTRES\n------- ------ ------- -------\n      q      1   10:00   cpu=1\n")
	f.Fuzz(func(t *testing.T, text string) {
		once, err := rewritten(text)
		if err != nil {
			return
		}
		twice, err := rewritten(header + once)
		require.NoError(t, err, once)
		assert.Equal(t, strings.Count(once, "\n"), strings.Count(twice, "\n"), fmt.Sprint(once, twice))
	})
}
