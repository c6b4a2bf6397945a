package jobfile

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/slurm"
)

const (
	maxReplicas = 100_000
	maxDuration = 10 * 365 * 24 * time.Hour
	// maxSeconds is in the year 2200. A larger time is one in milliseconds.
	maxSeconds = 7_258_118_400
)

func (p *parser) ownRow() (row Row) {
	row.Name, row.Queue = p.cell("name"), p.cell("queue")
	var err error
	if row.NeverRan = strings.EqualFold(p.cell("duration"), unknown); !row.NeverRan {
		row.Duration, err = parseDuration(p.cell("duration"))
		p.check("duration", p.cell("duration"), err)
	}
	if text := p.cell("priority"); text != "" {
		row.Priority, err = domain.ParsePriority(text)
		p.check("priority", text, err)
	}
	replicas, cpu, memory, gpu := cmp.Or(p.cell("replicas"), "1"), p.cell("cpu"), p.cell("memory"), p.cell("gpu")
	row.Size = p.size(replicas+"\n"+cpu+"\n"+memory+"\n"+gpu, func() Size {
		count, err := domain.ParseBetween(replicas, 1, maxReplicas)
		p.check("number of replicas", replicas, err)
		pod := domain.Amounts{}
		pod[domain.CPU], err = domain.CPU.ParseAmount(cmp.Or(cpu, "0"))
		p.check("cpu", cpu, err)
		pod[domain.Memory], err = domain.Memory.ParseAmount(cmp.Or(memory, "0"))
		p.check("memory", memory, err)
		for word := range strings.FieldsSeq(gpu) {
			r, amount, err := p.parseCards(word)
			if _, twice := pod[r]; twice && err == nil {
				err = errors.New("has two amounts of the same thing")
			}
			p.check("gpu", gpu, err)
			pod[r] = amount
		}
		maps.DeleteFunc(pod, func(_ domain.Resource, amount domain.Amount) bool { return amount == 0 })
		size := Size{domain.Amount(count), pod, pod.Times(domain.Amount(count))}
		for _, total := range size.Total {
			if total >= domain.MaxAmount {
				p.problems.Add("", "The job's replicas together ask for too much.")
			}
		}
		return size
	})
	return row
}

// parseCards reads whole cards, a fraction of a shared one, shared memory such as "8Gi", or "resource=count".
func (p *parser) parseCards(text string) (r domain.Resource, amount domain.Amount, err error) {
	r = domain.GPU
	name, count, named := strings.Cut(text, "=")
	fraction, isNumber := parseSeconds(text)
	switch {
	case named:
		if r, text = domain.Resource(name), count; domain.CheckResourceName(r) != nil {
			return r, 0, errors.New("names no resource")
		}
	case isNumber && 0 < fraction && fraction < 1:
		var card domain.Amount
		for _, node := range p.Nodes {
			if node.Installed[domain.SharedGPU] > 0 && (card == 0 || node.GPU.MemoryPerCard < card) {
				card = node.GPU.MemoryPerCard
			}
		}
		if card == 0 {
			return r, 0, errors.New("is a part of a card, and none of the nodes shares its cards")
		}
		return domain.SharedGPU, max(domain.Amount(fraction*float64(card)), 1), nil
	case strings.ContainsAny(text, "MGT"):
		r = domain.SharedGPU
	}
	amount, err = r.ParseAmount(text)
	return r, amount, err
}

func (p *parser) sacctRow() (row Row) {
	row.Name, row.Queue = p.cell("jobname", "jobid", "jobidraw"), p.cell("account", "partition")
	tres := p.cell("alloctres", "reqtres")
	for _, text := range []string{row.Queue, p.cell("user"), tres} {
		if strings.HasSuffix(text, "+") {
			p.problems.Add("", "sacct has cut `%.60s` short. Run it with `-P`.", text)
			return row
		}
	}
	row.Queue = row.Queue[strings.LastIndex(row.Queue, ".")+1:] // Allot's own accounts read "cluster.pool.queue"
	if elapsed := p.cell("elapsedraw", "elapsed"); p.has("elapsedraw", "elapsed") {
		var err error
		row.Duration, err = parseElapsed(elapsed)
		p.check("elapsed time", elapsed, err)
	} else {
		row.Duration = p.startToEnd()
	}
	row.NeverRan = row.Duration == 0 && p.cell("alloctres") == ""
	row.Size = p.size(tres, func() Size {
		total, nodes, err := slurm.ReadTRES(tres, p.Nodes)
		p.check("TRES", tres, err)
		size := Size{Replicas: min(max(nodes, 1), maxReplicas), Pod: domain.Amounts{}, Total: total}
		for r, amount := range total {
			size.Pod[r] = domain.DivideUp(amount, size.Replicas)
		}
		return size
	})
	return row
}

// startToEnd is zero for a job that has not started, or not ended.
func (p *parser) startToEnd() time.Duration {
	var times [2]time.Time
	for i, column := range []string{"start", "end"} {
		text := p.cell(column)
		if text == "None" || text == "Unknown" {
			return 0
		}
		var err error
		times[i], err = parseTime(text, p.Zone)
		p.check(column, text, err)
	}
	return min(max(times[1].Sub(times[0]), 0), maxDuration)
}

// parseSeconds reads a number that is not negative.
func parseSeconds(text string) (float64, bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	return seconds, err == nil && seconds >= 0 && !math.IsInf(seconds, 0)
}

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly}

func parseTime(text string, zone *time.Location) (time.Time, error) {
	if seconds, isNumber := parseSeconds(text); isNumber {
		if seconds > maxSeconds {
			return time.Time{}, errors.New("is too large: give seconds, not milliseconds")
		}
		return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), nil
	}
	text = strings.ReplaceAll(strings.Replace(strings.Replace(strings.ToUpper(text), " UTC", "Z", 1), " ", "T", 1), " ", "")
	for _, layout := range timeLayouts {
		if at, err := time.ParseInLocation(layout, text, cmp.Or(zone, time.UTC)); err == nil && at.Unix() >= 0 && at.Unix() <= maxSeconds {
			return at.UTC(), nil
		}
	}
	return time.Time{}, errors.New("must be a time such as 2026-03-31T18:00:00Z, or a number of seconds")
}

// clock matches "1:30:00", and "2-01:30:00" with days.
var clock = regexp.MustCompile(`^(?:(\d{1,5})-)?(\d{1,6}):([0-5]\d):([0-5]\d)$`)

// parseElapsed is parseDuration for sacct, whose two figures are minutes and seconds.
func parseElapsed(text string) (time.Duration, error) {
	if strings.Count(text, ":") == 1 {
		text = "0:" + text
	}
	return parseDuration(text)
}

func parseDuration(text string) (time.Duration, error) {
	seconds, isNumber := parseSeconds(text)
	if !isNumber {
		if parts := clock.FindStringSubmatch(text); parts != nil {
			seconds = 0
			for i, unit := range []float64{86400, 3600, 60, 1} {
				count, _ := strconv.ParseFloat(parts[i+1], 64) // 0 where the days are left out
				seconds += count * unit
			}
		} else if d, err := time.ParseDuration(text); err == nil && d >= 0 {
			seconds = d.Seconds()
		} else if d, err := domain.ParseDuration(text); err == nil && d > 0 {
			seconds = d.Std().Seconds()
		} else {
			return 0, errors.New("must be a number of seconds from 0 up, or a length such as 1h30m or 01:30:00")
		}
	}
	if seconds > maxDuration.Seconds() {
		return 0, errors.New("can be at most 10 years")
	}
	return time.Duration(math.Round(seconds*1000)) * time.Millisecond, nil
}
