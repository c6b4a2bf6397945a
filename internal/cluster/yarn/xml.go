package yarn

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// property is one entry of a Hadoop configuration file.
type property struct {
	name, value string
	file        textfile.File
	line        int
	// described is set if the entry has more than a name and a value.
	described bool
}

func (p property) errorf(format string, args ...any) error {
	return p.file.Errorf(p.line, "`%s` "+format, append([]any{p.name}, args...)...)
}

type xmlProperty struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
	// Hadoop also takes both as attributes.
	NameAttribute  string     `xml:"name,attr,omitempty"`
	ValueAttribute string     `xml:"value,attr,omitempty"`
	Others         []struct{} `xml:",any"`
}

// shallowXML refuses deep nesting, for which the decoder has no limit where it skips an element.
type shallowXML struct {
	*xml.Decoder
	depth int
}

func (s *shallowXML) Token() (xml.Token, error) {
	token, err := s.Decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		s.depth++
	case xml.EndElement:
		s.depth--
	}
	if s.depth > textfile.MaxDepth {
		return nil, fmt.Errorf("it is nested more than %d levels deep", textfile.MaxDepth)
	}
	return token, err
}

const maxProperties = 200_000

// readProperties reads Hadoop's XML, or the JSON in which a ResourceManager gives the same.
func readProperties(file textfile.File) ([]property, error) {
	text, err := file.SparseText("<=")
	if err == nil && bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return readJSONProperties(file)
	}
	if err := cmp.Or(err, file.CheckCount(bytes.Count(text, []byte("<property")), maxProperties, "properties")); err != nil {
		return nil, err
	}
	source := xml.NewDecoder(bytes.NewReader(text))
	source.CharsetReader = func(_ string, utf8 io.Reader) (io.Reader, error) { return utf8, nil } // Text has decoded it
	decoder := xml.NewTokenDecoder(&shallowXML{Decoder: source})
	var properties []property
	for opened := false; ; {
		token, err := decoder.Token()
		line, _ := source.InputPos()
		element, starts := token.(xml.StartElement)
		switch {
		case errors.Is(err, io.EOF) && opened:
			return properties, nil
		case errors.Is(err, io.EOF), starts && !opened && element.Name.Local != "configuration":
			return nil, file.Errorf(0, "The file is no `capacity-scheduler.xml`: it does not start with `<configuration>`.")
		case err != nil:
			return nil, notXML(file, line, err)
		case !starts:
		case !opened:
			opened = true
		case element.Name.Local != "property":
			return nil, file.Errorf(line, "Allot reads only `<property>` here, not `<%s>`. Give an included file as a file of its own.", element.Name.Local)
		default:
			var entry xmlProperty
			if err := decoder.DecodeElement(&entry, &element); err != nil {
				return nil, notXML(file, line, err)
			}
			name := strings.TrimSpace(cmp.Or(entry.Name, entry.NameAttribute))
			if name == "" {
				return nil, file.Errorf(line, "The property has no `<name>`.")
			}
			properties = append(properties, property{name, cmp.Or(entry.Value, entry.ValueAttribute), file, line, len(entry.Others) > 0})
		}
	}
}

func notXML(file textfile.File, line int, err error) error {
	cause := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		line, cause = syntax.Line, syntax.Msg
	}
	return file.Errorf(line, "The file is not valid XML: %s.", cause)
}

// siteNote names what the file cannot switch on itself.
const siteNote = `<!-- In yarn-site.xml, the access lists need yarn.acl.enable, and taking lent capacity back
     needs yarn.resourcemanager.scheduler.monitor.enable. Both are false by default. -->
`

// writeProperties returns a Hadoop configuration file, which Import reads back.
func writeProperties(values map[string]string) ([]byte, error) {
	var properties []xmlProperty
	for _, name := range domain.SortedNames(values) {
		properties = append(properties, xmlProperty{Name: name, Value: values[name]})
	}
	body, err := xml.MarshalIndent(struct {
		XMLName    xml.Name      `xml:"configuration"`
		Properties []xmlProperty `xml:"property"`
	}{Properties: properties}, "", "  ")
	return []byte(xml.Header + siteNote + string(body) + "\n"), err
}
