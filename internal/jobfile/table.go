package jobfile

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/allot-project/allot/internal/textfile"
)

// The header is looked for in so many bytes, below any title.
const headerWithin = 64 << 10

// SacctFormat is what sacct has to print.
const SacctFormat = "sacct -aXP -S START -o JobID,JobName,Account,User,Submit,Elapsed,AllocTRES,ReqTRES"

// table is a file's rows below its header.
type table struct {
	// headings are in lower case, and have only their letters.
	headings []string
	// next returns a row's cells and the line on which it starts.
	next func() (cells []string, line int, err error)
}

func (t *table) has(headings ...string) bool {
	return slices.ContainsFunc(headings, func(heading string) bool { return slices.Contains(t.headings, heading) })
}

func (t *table) isSacct() bool { return t.has("submit") && !t.has("submitted") }

// lacks names the columns without which no job can be read.
func (t *table) lacks() (missing []string) {
	needed := [][]string{{"queue"}, {"submitted"}, {"duration"}, {"cpu"}, {"memory"}, {"gpu"}}
	if t.isSacct() {
		needed = [][]string{{"account", "partition"}, {"elapsed", "elapsedraw", "end"}, {"alloctres", "reqtres"}, {"elapsed", "elapsedraw", "start"}}
	}
	for _, either := range needed {
		if !t.has(either...) && !slices.Contains(missing, either[0]) {
			missing = append(missing, either[0])
		}
	}
	return missing
}

var synonyms = map[string]string{"gpus": "gpu", "cpus": "cpu", "mem": "memory", "pods": "replicas", "username": "user"}

func simplify(heading string) string {
	heading = strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, heading)
	return cmp.Or(synonyms[heading], heading)
}

// openTable finds the header, and by it how the cells are parted.
func openTable(file textfile.File, content io.Reader) (*table, error) {
	text := bufio.NewReaderSize(textfile.Stream(content), headerWithin)
	var closest []string
	for line, read := 1, 0; read < headerWithin; line++ {
		first, err := text.ReadSlice('\n')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		read += len(first)
		for _, delimiter := range ",;\t| " {
			t := &table{headings: headingsOf(string(first), delimiter)}
			switch missing := t.lacks(); {
			case len(missing) == 0:
				return t, t.open(file, text, delimiter, line)
			case t.has("submit", "submitted", "queue") && (closest == nil || len(missing) < len(closest)):
				closest = missing
			}
		}
		if err != nil {
			break
		}
	}
	cause := "No line names the columns."
	if closest != nil {
		cause = "The header lacks `" + strings.Join(closest, "`, `") + "`."
	}
	return nil, file.Errorf(0, "%s Give a file that starts with `%s`, or the output of `%s`.", cause, Header, SacctFormat)
}

func headingsOf(line string, delimiter rune) []string {
	headings := strings.Split(line, string(delimiter))
	if delimiter == ' ' {
		headings = strings.Fields(line)
	}
	for i, heading := range headings {
		headings[i] = simplify(heading)
	}
	return headings
}

// open prepares to read what follows the header.
func (t *table) open(file textfile.File, text *bufio.Reader, delimiter rune, header int) error {
	for i, heading := range t.headings {
		if slices.Contains(strings.Split(Header, ","), heading) && slices.Contains(t.headings[:i], heading) {
			return file.Errorf(header, "The header has the column `%s` twice.", heading)
		}
	}
	switch {
	case delimiter == ' ':
		t.next = lines(text, header, aligned())
	case delimiter == '|' && t.isSacct(): // which quotes nothing
		t.next = lines(text, header, func(line string) []string { return strings.Split(line, "|") })
	default:
		t.next = records(file, text, delimiter, header)
	}
	return nil
}

func records(file textfile.File, text io.Reader, delimiter rune, header int) func() ([]string, int, error) {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace, r.ReuseRecord = delimiter, -1, !unicode.IsSpace(delimiter), true
	return func() ([]string, int, error) {
		cells, err := r.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, 0, file.Errorf(header+broken.StartLine, "A quotation mark is out of place. Put the whole cell in quotes, and double those inside it.")
		} else if err != nil {
			return nil, 0, err
		}
		line, _ := r.FieldPos(0)
		return cells, header + line, nil
	}
}

func lines(text io.Reader, line int, split func(string) []string) func() ([]string, int, error) {
	scanner := bufio.NewScanner(text)
	return func() ([]string, int, error) {
		if !scanner.Scan() {
			return nil, 0, cmp.Or(scanner.Err(), io.EOF)
		}
		line++
		return split(scanner.Text()), line, nil
	}
}

var dashes = regexp.MustCompile(`-+`)

// aligned splits lines where the dashes under sacct's header say, or at spaces if there are none.
func aligned() func(string) []string {
	var columns [][]int
	return func(line string) (cells []string) {
		if strings.HasPrefix(line, "-") && strings.Trim(line, "- ") == "" {
			columns = dashes.FindAllStringIndex(line, -1)
			return nil
		}
		if columns == nil {
			return strings.Fields(line)
		}
		for _, column := range columns {
			cells = append(cells, line[min(column[0], len(line)):min(column[1], len(line))])
		}
		return cells
	}
}
