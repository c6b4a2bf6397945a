package yarn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNodesGetTimeToFindANewResourceManager(t *testing.T) {
	a, b := nodeReply{ID: "a:1", Host: "a", State: "RUNNING"}, nodeReply{ID: "b:1", Host: "b", State: "RUNNING"}
	lost := nodeReply{ID: "a:1", Host: "a", State: "LOST"}
	s, now := &source{}, time.Now()
	s.withRegistering([]nodeReply{a, b}, now)

	now = now.Add(time.Hour) // for which there was no ResourceManager
	assert.Equal(t, []nodeReply{a, b}, s.withRegistering(nil, now))
	assert.Equal(t, []nodeReply{lost, b}, s.withRegistering([]nodeReply{lost}, now.Add(registering/2)))
	assert.Equal(t, []nodeReply{a}, s.withRegistering([]nodeReply{a}, now.Add(registering)), "the other never came")
}
