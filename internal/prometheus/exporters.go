package prometheus

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
)

// metric is one that tells of a card's work.
type metric struct {
	name string
	// whole is its reading at full use.
	whole float64
	// side is idle.Series.Side. prefixed is set if a site can put anything before the name.
	side, prefixed bool
	// unpartitioned is set if it says nothing true of one partition of a card.
	unpartitioned bool
}

// metrics are those of NVIDIA's dcgm-exporter and AMD's device-metrics-exporter. All are on by default.
var metrics = []metric{
	{name: "DCGM_FI_DEV_GPU_UTIL", whole: 100},
	{name: "DCGM_FI_PROF_GR_ENGINE_ACTIVE", whole: 1}, // a MIG slice has only this one
	{name: "DCGM_FI_DEV_ENC_UTIL", whole: 100, side: true},
	{name: "DCGM_FI_DEV_DEC_UTIL", whole: 100, side: true},
	{name: "gpu_gfx_activity", whole: 100, prefixed: true, unpartitioned: true},
	{name: "gpu_gfx_busy_instantaneous", whole: 100, prefixed: true}, // a series for each compute die
	{name: "gpu_mma_activity", whole: 100, prefixed: true, side: true, unpartitioned: true},
}

// metricNames is a regular expression for them all.
func metricNames() string {
	patterns := make([]string, len(metrics))
	for i, m := range metrics {
		if patterns[i] = m.name; m.prefixed {
			patterns[i] = ".*" + m.name
		}
	}
	return strings.Join(patterns, "|")
}

// hostLabels may name a card's node. dcgm-exporter has renamed its own, and sites add the others.
var hostLabels = []model.LabelName{"exported_hostname", "hostname", "Hostname", "node", "nodename", "kubernetes_node"}

// seriesOf returns false for a stream that tells nothing of a card.
func seriesOf(stream *model.SampleStream) (s idle.Series, tells bool) {
	if stream == nil { // JSON's null
		return s, false
	}
	// first takes the exporter's own label before one of the same name that the scrape has added.
	first := func(names ...model.LabelName) string {
		for _, name := range names {
			if value := cmp.Or(stream.Metric["exported_"+name], stream.Metric[name]); value != "" {
				return string(value)
			}
		}
		return ""
	}
	i := slices.IndexFunc(metrics, func(m metric) bool { return strings.HasSuffix(first(model.MetricNameLabel), m.name) })
	if partition := strings.ToLower(first("gpu_compute_partition_type")); i < 0 ||
		metrics[i].unpartitioned && strings.HasSuffix(partition, "px") && partition != "spx" {
		return s, false
	}

	s.Side, s.Card = metrics[i].side, idle.Card{Index: first("gpu_id", "gpu"), Serial: first("UUID", "uuid", "serial_number")}
	if slice := first("GPU_I_ID"); slice != "" {
		s.Card.Index += "/" + slice
	}
	for _, label := range hostLabels {
		if host := string(stream.Metric[label]); host != "" {
			s.Hosts = append(s.Hosts, host)
		}
	}
	// Under a ServiceMonitor, a card that nobody holds has the exporter's own pod here, which is no job's.
	if s.Job = first("hpc_job", "job_id"); first("pod_name", "pod") != "" {
		s.Pod = first("pod_namespace", "namespace") + "/" + first("pod_name", "pod")
	}
	for _, pair := range stream.Values {
		if percent := 100 * float64(pair.Value) / metrics[i].whole; percent >= 0 && percent <= 100 { // drivers mark "no value" with a huge one
			s.Samples = append(s.Samples, idle.Sample{At: pair.Timestamp.Time().UTC(), Percent: percent})
		}
	}
	return s, s.Card.Index != "" && len(s.Card.Index) <= maxIndexLength && domain.CheckText(s.Card.Index) == nil
}

// maxIndexLength keeps what is no card's number out of the database.
const maxIndexLength = 64
