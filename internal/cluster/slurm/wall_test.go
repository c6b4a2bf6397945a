package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

func TestLengthsOfTime(t *testing.T) {
	for text, want := range map[string]string{
		"90": "01:30:00", "1:01": "00:02:00", "26:00:00": "1-02:00:00", "2-3": "2-03:00:00", "2-3:04": "2-03:04:00", "7-00:00:00": "7-00:00:00",
		"UNLIMITED": "", "-1": "", "": "", "1:2:3:4": "",
	} {
		assert.Equal(t, want, formatWall(parseWall(text)), text)
	}
	assert.Equal(t, 61*domain.Second, parseWall("1:01"))
}
