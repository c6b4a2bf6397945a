package slurm

import (
	"bytes"
	"encoding/json"
	"fmt"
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
	file       textfile.File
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
	"maxtrespu": "maxtresperuser", "maxjobspu": "maxjobsperuser", "maxsubmitpu": "maxsubmitjobsperuser",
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

// read tells the kinds of file apart by what they hold, since they have no fixed names.
func (im *importer) read(file textfile.File) ([]*statement, error) {
	text, err := file.SparseText(marks)
	switch {
	case err != nil:
		return nil, err
	case isJSON(text):
		return im.readQOSReply(file, text)
	}
	if err := im.count(file, bytes.Count(text, []byte("\n"))); err != nil {
		return nil, err
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	switch {
	case isTable.Match(text):
		return readQOSTable(file, lines)
	case isDump.Match(text):
		return readDump(file, lines)
	default:
		return im.readConf(file, lines)
	}
}

// count admits more lines, before they are read: each can become a statement of many times its size.
func (im *importer) count(file textfile.File, lines int) error {
	const maxLines = 100_000
	im.lines += lines
	return file.CheckCount(im.lines, maxLines, "lines in one import")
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

// readConf reads the nodes and partitions of slurm.conf, or of `scontrol --oneliner show partitions`.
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
	if n := len(global.options); n > 0 {
		im.lose(global, "A plan has no place for the %s outside the lines of nodes and partitions.", domain.Count(n, "setting", "settings"))
	}
	return statements, nil
}

var confKinds = map[string]string{"partitionname": kindPartition, "nodename": kindNodes, "nodeset": kindNodeSet}

// readQOSTable reads `sacctmgr --parsable2 show qos`, whichever columns it has.
func readQOSTable(file textfile.File, lines []string) ([]*statement, error) {
	var header []string
	var name int // its column
	var statements []*statement
	for i, line := range lines {
		switch cells := strings.Split(line, "|"); {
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
	"limits.max.tres.total": grpTRES, "limits.max.tres.per.user": "MaxTRESPerUser", "limits.max.active_jobs.count": grpJobs,
	"limits.max.jobs.count": grpSubmitJobs, "limits.max.jobs.active_jobs.per.user": "MaxJobsPerUser",
	"limits.max.wall_clock.per.job": maxWall,
}

// readQOSReply reads slurmrestd's list of QOS, or `sacctmgr --json show qos`.
func (im *importer) readQOSReply(file textfile.File, text []byte) ([]*statement, error) {
	var reply struct {
		QOS []json.RawMessage `json:"qos"`
	}
	if err := decodeJSON(file, text, &reply, whatToImport); err != nil {
		return nil, err
	}
	if len(reply.QOS) == 0 {
		return nil, file.Errorf(0, "The file lists no QOS. %s", whatToImport)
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
