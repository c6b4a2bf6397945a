package slurm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

const whatToImport = "Allot reads slurm.conf, the file of `sacctmgr dump`, and the output of `sacctmgr --parsable2 show qos`."

// The kinds of statement. A dump spells the first five so.
const (
	kindCluster   = "Cluster"
	kindParent    = "Parent"
	kindAccount   = "Account"
	kindUser      = "User"
	kindQOS       = "QOS"
	kindPartition = "Partition"
	kindNodes     = "Nodes"
	kindNodeSet   = "NodeSet"
)

// statement is one thing that a file defines.
type statement struct {
	file textfile.File
	// source numbers the file, since two can have one name.
	source     int
	line       int
	kind, name string
	// options has what the plan has not taken up yet, by the name in lowercase.
	options map[string]option
}

type option struct{ name, value string }

func newStatement(file textfile.File, line int, kind, name string) *statement {
	return &statement{file: file, line: line, kind: kind, name: name, options: map[string]option{}}
}

// synonyms are the other spellings of the options that Allot reads.
var synonyms = map[string]string{
	"grpsubmit": "grpsubmitjobs", "maxsubmit": "maxsubmitjobs", "share": "fairshare", "shares": "fairshare", "qoslevel": "qos",
	"maxtrespu": "maxtresperuser", "maxjobspu": "maxjobsperuser",
	"maxsubmitpu": "maxsubmitjobsperuser", "maxsubmitjobspu": "maxsubmitjobsperuser",
	"maxtrespa": "maxtresperaccount", "maxjobspa": "maxjobsperaccount",
	"maxsubmitpa": "maxsubmitjobsperaccount", "maxsubmitjobspa": "maxsubmitjobsperaccount",
	"maxtres": "maxtresperjob", "maxtresmins": "maxtresminsperjob", "mintres": "mintresperjob",
	"maxtresrunminspa": "maxtresrunminsperaccount", "maxtresrunminspu": "maxtresrunminsperuser",
	"minpriothres": "minpriothresh", "usagethres": "usagethreshold",
	"defqos": "defaultqos", "descr": "description", "maxwalldurationperjob": "maxwall",
}

func (s *statement) set(name, value string) {
	name, value = strings.TrimSpace(name), strings.Trim(strings.TrimSpace(value), `'"`)
	id := strings.ToLower(name)
	if synonym, has := synonyms[id]; has {
		id = synonym
	}
	if value != "" {
		s.options[id] = option{name, value}
	}
}

// take returns an option's value, which is then no loss.
func (s *statement) take(name string) string {
	value := s.options[strings.ToLower(name)].value
	delete(s.options, strings.ToLower(name))
	return value
}

func (s *statement) subject() string {
	return textfile.Storable(fmt.Sprintf("%s %.70s", s.kind, s.name))
}

func (s *statement) errorf(format string, args ...any) error {
	return s.file.Errorf(s.line, "%s: %s", s.subject(), fmt.Sprintf(format, args...))
}

var (
	dumpLine = regexp.MustCompile(`(?i)^(Cluster|Parent|Account|User|QOS)\s+-\s+('[^']*'|"[^"]*"|[^:'"]+)\s*(:.*)?$`)
	// A colon ends an option, but for those in "gres/gpu:a100=2" and "1-00:00:00".
	dumpOption = regexp.MustCompile(`^:\s*([A-Za-z]+)([+-]?)=('[^']*'|"[^"]*"|(?:gres/\w+:|:\d|[^:'"])*)\s*`)
	confOption = regexp.MustCompile(`^([A-Za-z]\w*)(?:\s+=\s*|[+-]?=)("[^"]*"|\S*)\s*`)
	isDump     = regexp.MustCompile(`(?im)^\s*(Cluster|Parent|Account|QOS)\s+-\s`)
	isTable    = regexp.MustCompile(`(?i)^\s*(Name\||(\w+\|)+Name(\||\n|$))`)
)

const aNodeList = "The file lists nodes, and not partitions, accounts or QOS. Give it as the cluster's list of nodes instead. " + whatToImport

func (im *importer) textOf(file textfile.File) ([]byte, error) {
	text, err := file.SparseText(marks)
	if err != nil || isJSON(text) {
		return text, err
	}
	return text, im.count(file, bytes.Count(text, []byte("\n")))
}

func linesOf(text []byte) []string {
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

// read tells the kinds of file apart by what they hold, since they have no fixed names.
func (im *importer) read(file textfile.File, text []byte) ([]*statement, error) {
	switch {
	case isJSON(text):
		return im.readQOSReply(file, text)
	case isTable.Match(text):
		return readQOSTable(file, linesOf(text))
	case isDump.Match(text):
		return readDump(file, linesOf(text))
	case bytes.Contains(text, []byte(" CPUTot=")):
		return nil, file.Errorf(0, "%s", aNodeList)
	case bytes.Contains(text, []byte(" TotalNodes=")):
		return readShownPartitions(file, text), nil
	default:
		return im.readConf(file, linesOf(text))
	}
}

const maxLines = 100_000

// count admits more lines, before they are read: each can become a statement of many times its size.
func (im *importer) count(file textfile.File, lines int) error {
	im.lines += lines
	return file.CheckCount(im.lines, maxLines, "lines in one import")
}

// readShownPartitions reads `scontrol show partitions`, with or without --oneliner.
func readShownPartitions(file textfile.File, text []byte) []*statement {
	var statements []*statement
	for r := range readRecords(string(text), "PartitionName") {
		s := newStatement(file, r.line, kindPartition, r.fields["PartitionName"])
		for name, value := range r.fields {
			s.set(name, value)
		}
		s.take("PartitionName")
		statements = append(statements, s)
	}
	return statements
}

// readDump reads lines such as "Account - 'physics':Fairshare=10:GrpTRES=cpu=8".
func readDump(file textfile.File, lines []string) ([]*statement, error) {
	var statements []*statement
	kinds := []string{kindCluster, kindParent, kindAccount, kindUser, kindQOS}
	for i, line := range lines {
		if line == "" || line[0] == '#' {
			continue
		}
		match := dumpLine.FindStringSubmatch(line)
		if match == nil {
			return nil, file.Errorf(i+1, "The line must read like `Account - 'physics':Fairshare=10`.")
		}
		kind := kinds[slices.IndexFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, match[1]) })]
		s := newStatement(file, i+1, kind, strings.Trim(match[2], `'" `))
		if kind != kindUser { // as sacctmgr does
			s.name = strings.ToLower(s.name)
		}
		for rest := strings.TrimSuffix(match[3], ":"); rest != ""; {
			option := dumpOption.FindStringSubmatch(rest)
			if option == nil {
				return nil, s.errorf("`%.40s` must read like `:Fairshare=10` or `:Description='text'`.", rest)
			}
			s.set(option[1], option[2]+strings.Trim(option[3], `'"`))
			rest = rest[len(option[0]):]
		}
		statements = append(statements, s)
	}
	return statements, nil
}

// readConf reads the nodes and partitions of slurm.conf.
func (im *importer) readConf(file textfile.File, lines []string) ([]*statement, error) {
	var statements []*statement
	global := newStatement(file, 0, "Settings of", "the cluster")
	for i := 0; i < len(lines); i++ {
		first := i + 1
		var joined strings.Builder
		for continued := true; continued && i < len(lines); i++ {
			var part string
			part, _, _ = strings.Cut(strings.ReplaceAll(lines[i], `\#`, ""), "#")
			part, continued = strings.CutSuffix(strings.TrimSpace(part), `\`)
			joined.WriteString(part)
		}
		i--
		line := strings.TrimSpace(joined.String())
		if words := strings.Fields(line); len(words) == 2 && strings.EqualFold(words[0], "Include") {
			im.lose(newStatement(file, first, "Include", words[1]), "Allot opens no other file. Import that one too if it has nodes or partitions.")
			continue
		}
		s := global
		for rest := line; rest != ""; {
			match := confOption.FindStringSubmatch(rest)
			if match == nil {
				return nil, file.Errorf(first, "`%.40s` is not a setting such as `PartitionName=gpu`. %s", rest, whatToImport)
			}
			if kind, starts := confKinds[strings.ToLower(match[1])]; starts && rest == line {
				s = newStatement(file, first, kind, strings.Trim(match[2], `"`))
				statements = append(statements, s)
			} else {
				s.set(match[1], match[2])
			}
			if rest = rest[len(match[0]):]; s == global { // its value may have spaces
				break
			}
		}
	}
	im.loseSettings(global)
	return statements, nil
}

// sharingSetting finds the settings of slurm.conf that decide whose job runs.
var sharingSetting = regexp.MustCompile(`^(priority|preempt|fairshare|jobsubmitplugins)`)

func (im *importer) loseSettings(global *statement) {
	maps.Copy(im.settings, global.options)
	n := len(global.options)
	enforce := strings.ToLower(global.take("AccountingStorageEnforce"))
	if global.take("ClusterName") != "" && !strings.Contains(enforce, "limits") && !strings.Contains(enforce, "safe") && !strings.Contains(enforce, "all") {
		im.lose(global, "`AccountingStorageEnforce` does not have `limits`, so Slurm holds no job to the limits that the plan will have.")
	}
	maps.DeleteFunc(global.options, func(id string, _ option) bool { return !sharingSetting.MatchString(id) })
	if among := global.rest(); n > 0 {
		im.lose(global, "A plan has no place for the %s outside the lines of nodes and partitions%s.",
			domain.Count(n, "setting", "settings"), strings.TrimSuffix(", such as "+among, ", such as "))
	}
}

var confKinds = map[string]string{"partitionname": kindPartition, "nodename": kindNodes, "nodeset": kindNodeSet}

// readQOSTable reads `sacctmgr --parsable2 show qos`, whichever columns it has.
func readQOSTable(file textfile.File, lines []string) ([]*statement, error) {
	var header []string
	var name int // its column
	var statements []*statement
	for i, line := range lines {
		cells := strings.Split(line, "|")
		if last := len(header) - 1; last > 0 && header[last] == "Descr" { // free text, which can hold bars
			cells = strings.SplitN(line, "|", len(header))
		}
		switch {
		case line == "":
		case header == nil:
			header, name = cells, slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, "Name") })
		case len(cells) != len(header):
			return nil, file.Errorf(i+1, "The row has %d columns, and the header has %d.", len(cells), len(header))
		case strings.TrimSpace(cells[name]) == "":
			return nil, file.Errorf(i+1, "The row has no `Name`.")
		default:
			s := newStatement(file, i+1, kindQOS, strings.ToLower(strings.TrimSpace(cells[name])))
			for column, cell := range cells {
				if column != name {
					s.set(header[column], cell)
				}
			}
			statements = append(statements, s)
		}
	}
	return statements, nil
}

// qosPaths has the options of a QOS by where slurmrestd puts them.
var qosPaths = map[string]string{
	"limits.max.tres.total": grpTRES, "limits.max.active_jobs.count": grpJobs, "limits.max.jobs.count": grpSubmitJobs,
	"limits.max.tres.per.user": perUserBounds.tres, "limits.max.tres.per.account": perAccountBounds.tres,
	"limits.max.jobs.active_jobs.per.user": perUserBounds.running, "limits.max.jobs.active_jobs.per.account": perAccountBounds.running,
	"limits.max.jobs.per.user": perUserBounds.submitted, "limits.max.jobs.per.account": perAccountBounds.submitted,
	"limits.max.wall_clock.per.job": maxWall, "limits.max.tres.per.job": "MaxTRESPerJob", "limits.max.tres.per.node": "MaxTRESPerNode",
	"limits.grace_time": "GraceTime", "limits.factor": "LimitFactor", "usage_factor": "UsageFactor",
	"preempt.list": "Preempt", "preempt.mode": "PreemptMode", "preempt.exempt_time": "PreemptExemptTime",
}

// readQOSReply reads slurmrestd's list of QOS, or `sacctmgr --json show qos`.
func (im *importer) readQOSReply(file textfile.File, text []byte) ([]*statement, error) {
	var reply struct {
		QOS   []json.RawMessage `json:"qos"`
		Nodes []struct{}        `json:"nodes"`
	}
	switch err := decodeJSON(file, text, &reply, whatToImport); {
	case err != nil:
		return nil, err
	case len(reply.Nodes) > 0:
		return nil, file.Errorf(0, "%s", aNodeList)
	case len(reply.QOS) == 0:
		return nil, file.Errorf(0, "The file lists no QOS, which is all that an import takes as JSON. %s", whatToImport)
	}
	if err := im.count(file, len(reply.QOS)); err != nil {
		return nil, err
	}
	var statements []*statement
	for i, raw := range reply.QOS {
		var fields map[string]any
		err := json.Unmarshal(raw, &fields)
		name, _ := fields["name"].(string)
		if err != nil || name == "" {
			return nil, file.Errorf(0, "QOS %d of the list has no `name`.", i+1)
		}
		delete(fields, "name")
		delete(fields, "id")
		s := newStatement(file, 0, kindQOS, strings.ToLower(name))
		s.flatten("", fields, 0)
		statements = append(statements, s)
	}
	return statements, nil
}

// flatten sets an option for each value, as sacctmgr would print it.
func (s *statement) flatten(path string, value any, depth int) {
	fields, isObject := value.(map[string]any)
	if _, isNumber := fields["set"]; isObject && !isNumber && depth < textfile.MaxDepth {
		for name, field := range fields {
			s.flatten(strings.TrimPrefix(path+"."+name, "."), field, depth+1)
		}
	} else if name, known := qosPaths[path]; known {
		s.set(name, asText(value))
	} else {
		s.set(path, asText(value))
	}
}

func asText(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = asText(item)
		}
		return strings.Join(items, ",")
	case map[string]any:
		if _, isTRES := v["type"]; isTRES {
			return strings.TrimSuffix(asText(v["type"])+"/"+asText(v["name"]), "/") + "=" + asText(v["count"])
		}
		if v["set"] == true && v["infinite"] != true {
			return asText(v["number"])
		}
		return ""
	default:
		return fmt.Sprint(v)
	}
}
