package hadoop

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
)

// Properties are the settings of one of Hadoop's files.
type Properties map[string]string

// XML returns the file.
func (p Properties) XML() []byte {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var file struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		file.Properties = append(file.Properties, property{name, p[name]})
	}
	text, _ := xml.Marshal(file) // strings always have an encoding
	return text
}

// freshScheduler is a new installation's one queue, with the calculator that counts GPUs.
var freshScheduler = Properties{
	"yarn.scheduler.capacity.resource-calculator":                  "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
	"yarn.scheduler.capacity.root.queues":                          "default",
	"yarn.scheduler.capacity.root.default.capacity":                "100",
	"yarn.scheduler.capacity.root.default.acl_submit_applications": "*",
}

const logSettings = `log4j.rootLogger=${hadoop.log.level},out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%d{ABSOLUTE} %p %c{1}: %m%n
`

func coreSite() Properties {
	return Properties{
		"fs.AbstractFileSystem.file.impl": "QuickFs",
		// Users have no accounts on this machine, and one may be named like an email address.
		"hadoop.security.group.mapping":           "org.apache.hadoop.security.NullGroupsMapping",
		"hadoop.security.auth_to_local":           "RULE:[1:$1@$0](.*@example[.]com) DEFAULT",
		"hadoop.security.auth_to_local.mechanism": "MIT",
	}
}

// yarnSite leaves the scheduler's policies as Hadoop has them, and only makes its clocks run faster.
func yarnSite() Properties {
	return Properties{
		"yarn.acl.enable":                               "true",
		"yarn.admin.acl":                                Admin,
		"yarn.node-labels.enabled":                      "true",
		"yarn.resourcemanager.scheduler.monitor.enable": "true",
		"yarn.cluster.max-application-priority":         "1000",
		"yarn.scheduler.minimum-allocation-mb":          "1",
		"yarn.scheduler.maximum-allocation-mb":          "16777216",
		"yarn.scheduler.maximum-allocation-vcores":      "1024",

		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms":               "200",
		"yarn.resourcemanager.connect.retry-interval.ms":                        "200",
		"yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval":  "400",
		"yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill": "300",
		"yarn.resourcemanager.application-timeouts.monitor.interval-ms":         "500",
		"yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms":      "1000",
		"yarn.nodemanager.sleep-delay-before-sigkill.ms":                        "0",
		"yarn.nodemanager.process-kill-wait.ms":                                 "500",
		"yarn.client.failover-sleep-base-ms":                                    "100",
		"yarn.client.failover-sleep-max-ms":                                     "200",
		"ipc.client.connect.retry.interval":                                     "100",

		// The nodes claim more than this machine has, so they must not measure it.
		"yarn.nodemanager.container-monitor.enabled":                                    "false",
		"yarn.nodemanager.pmem-check-enabled":                                           "false",
		"yarn.nodemanager.vmem-check-enabled":                                           "false",
		"yarn.nodemanager.resource-monitor.interval-ms":                                 "0",
		"yarn.nodemanager.disk-health-checker.enable":                                   "false",
		"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": "100",
		"yarn.nodemanager.log-container-debug-info.enabled":                             "false",

		"yarn.resourcemanager.client.thread-count":                  "2",
		"yarn.resourcemanager.scheduler.client.thread-count":        "2",
		"yarn.resourcemanager.resource-tracker.client.thread-count": "2",
		"yarn.nodemanager.container-manager.thread-count":           "2",
		"yarn.nodemanager.localizer.client.thread-count":            "1",
	}
}

func resourceTypes(more []string) Properties {
	return Properties{"yarn.resource-types": strings.Join(append([]string{GPU, FPGA}, more...), ",")}
}
