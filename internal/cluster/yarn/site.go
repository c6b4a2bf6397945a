package yarn

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

const (
	aclsSetting       = "yarn.acl.enable"
	preemptionSetting = "yarn.resourcemanager.scheduler.monitor.enable"
	storeSetting      = "yarn.scheduler.configuration.store.class"
	// siteLife is how soon a restart of the ResourceManager is noticed.
	siteLife = 20 * time.Second
)

var tooOld = regexp.MustCompile(`^(2|3\.[0-3])\.`)

// site has what the ResourceManager started with, which no API changes.
type site struct {
	read     time.Time
	started  int64
	version  string
	settings map[string]string
	// err is why the settings are not known.
	err error
}

func readSite(ctx context.Context, rm *manager) site {
	s := site{read: time.Now(), settings: map[string]string{}}
	var info infoReply
	s.err = rm.get(ctx, api+"/info", nil, &info)
	s.started, s.version = info.Info.Started, info.Info.Version
	for _, name := range []string{aclsSetting, preemptionSetting} {
		if s.err == nil {
			s.settings[name], s.err = rm.setting(ctx, name)
		}
	}
	return s
}

// setting returns a property of yarn-site.xml, or its default.
func (m *manager) setting(ctx context.Context, name string) (string, error) {
	var reply struct{ Property struct{ Value string } }
	err := m.get(ctx, "/conf", url.Values{"name": {name}}, &reply)
	return strings.TrimSpace(reply.Property.Value), err
}

func (s *site) isOff(name string) bool {
	return s.err == nil && !strings.EqualFold(s.settings[name], "true")
}

// warnings names the settings under which YARN ignores a part of the plan. written is nil until the plan is in place.
func (s *site) warnings(ctx context.Context, rm *manager, state *domain.State, written config) (warnings []string) {
	if s.err != nil || time.Since(s.read) > siteLife {
		*s = readSite(ctx, rm)
	}
	if s.err != nil {
		warnings = append(warnings, "Allot cannot tell whether YARN checks access lists and preempts: "+s.err.Error())
	}
	if tooOld.MatchString(s.version) {
		warnings = append(warnings, "The ResourceManager is of Hadoop "+shown(s.version)+". Weights and amounts of GPUs need 3.4, so it may refuse or ignore them. "+
			"Upgrade it, or import its configuration and keep to percentages.")
	}
	if s.isOff(aclsSetting) {
		warnings = append(warnings, "YARN has `"+aclsSetting+"` false, so anyone can submit to any queue, whatever its members and groups. "+
			"Set it to true in yarn-site.xml, and restart the ResourceManager.")
	}
	if s.isOff(preemptionSetting) && hasMinimums(state.Plan) {
		warnings = append(warnings, "YARN has preemption off, so a queue gets its minimum back only as borrowers end. "+
			"Set `"+preemptionSetting+"` to true in yarn-site.xml, and restart the ResourceManager.")
	}
	switch {
	case written == nil:
	case countsMemoryAlone(written):
		warnings = append(warnings, "YARN's `resource-calculator` counts memory alone, so it enforces no amount of vCores or GPUs. They need the DominantResourceCalculator.")
	case written[calculatorMark] == strconv.FormatInt(s.started, 10):
		warnings = append(warnings, "The ResourceManager started with a `resource-calculator` that counts memory alone. "+
			"It enforces no amount of vCores or GPUs until you restart it.")
	}
	return warnings
}

func hasMinimums(plan domain.Plan) bool {
	return slices.ContainsFunc(plan.Holders(), func(h domain.Holder) bool {
		return domain.Queue{Allocations: plan.AllocationsOf(h)}.HasMinimum()
	})
}

func countsMemoryAlone(c config) bool {
	calculator := strings.TrimSpace(c[calculatorKey])
	return calculator == "" || calculator == memoryCalculator
}
