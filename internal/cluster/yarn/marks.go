package yarn

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// Allot's marks are properties that YARN stores and does not read.
const (
	// ownerMark has the name of the cluster in the Allot that writes the tree.
	ownerMark = allotPrefix + "owner"
	stampMark = allotPrefix + "stamp"
	// beforeMark has the configuration that Allot found, packed.
	beforeMark = allotPrefix + "before"
	// globalsMark lists the properties of no queue that Allot sets.
	globalsMark = allotPrefix + "globals"
	// calculatorMark has the start time of the ResourceManager under which the calculator was last changed.
	calculatorMark = allotPrefix + "calculator-changed"
	// sparedMark lists the queues that Allot has exempted from preemption for now.
	sparedMark = allotPrefix + "spared"
	// narrowedMark has the lasting values of the properties that narrow has changed, in JSON.
	narrowedMark = allotPrefix + "narrowed"
	// queueMark, followed by a path, has the Key of the holder that the queue stands or stood for, or else inherited.
	queueMark = allotPrefix + "queue."
	inherited = "inherited"
)

// owns reports whether Allot may change the queue. With the tree, it takes over all that are in it.
func (c config) owns(path string) bool { return c[ownerMark] == "" || c[queueMark+path] != "" }

// queueAt returns the name of the plan's queue that a path is marked with.
func (c config) queueAt(path string) (string, bool) {
	return strings.CutPrefix(c[queueMark+path], domain.QueueHolder("").Key())
}

// pack keeps a large configuration small, and its `${variables}` from being expanded.
func (c config) pack() string {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = json.NewEncoder(zip).Encode(c), zip.Close() // strings go into memory without fail
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// before returns the configuration that Allot found.
func (c config) before() (found config, err error) {
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(c[beforeMark])))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(zip, textfile.MaxSize)).Decode(&found)
	}
	if err != nil {
		return nil, fmt.Errorf("`%s` no longer has what YARN had before: %w", beforeMark, err)
	}
	return found, nil
}

// othersGlobals returns the properties of no queue as they would be without Allot.
func (c config) othersGlobals() config {
	globals := config{}
	for name, value := range c {
		if isGlobal(name) {
			globals[name] = value
		}
	}
	before, _ := c.before() // without it, they fall back to YARN's defaults
	for _, name := range splitList(c[globalsMark]) {
		if delete(globals, name); before[name] != "" {
			globals[name] = before[name]
		}
	}
	return globals
}

// marked returns the plan's properties with Allot's marks, and with the site's own settings of the present configuration.
func marked(state *domain.State, present config) (config, error) {
	planned, err := planProperties(state)
	if err != nil {
		return nil, err
	}
	c := present.othersGlobals()
	var globals []string
	for _, name := range domain.SortedNames(planned) {
		if _, kept := state.Plan.Unmodelled[Kind][name]; strings.HasPrefix(name, pacePrefix) && !kept && c[name] != "" {
			continue // the site's own pace goes before Allot's default
		}
		if c[name] = planned[name]; isGlobal(name) {
			globals = append(globals, name)
		}
	}
	c[ownerMark], c[globalsMark] = state.Cluster.Name, strings.Join(globals, ",")
	c[stampMark], c[beforeMark], c[calculatorMark] = present[stampMark], present[beforeMark], present[calculatorMark]
	if present[ownerMark] == "" && present[beforeMark] == "" {
		c[beforeMark] = present.pack()
	}
	c.spare(state)
	c.narrow(state)
	holders := holdersByPath(state)
	for _, path := range c.paths(rootPath) {
		c[queueMark+path] = holders[path].Key()
	}
	return c, nil
}

var holdersByPath = domain.Memo(func(state *domain.State) map[string]domain.Holder {
	holders := map[string]domain.Holder{rootPath: domain.TenantHolder(domain.RootTenant)}
	for _, h := range state.Plan.Holders() {
		holders[pathOf(state.Plan, h)] = h
	}
	return holders
})
