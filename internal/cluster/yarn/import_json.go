package yarn

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/allot-project/allot/internal/textfile"
)

// readJSONProperties reads the reply of /ws/v1/cluster/scheduler-conf.
func readJSONProperties(file textfile.File) ([]property, error) {
	const maxEntries = 100
	roots, err := file.Tree(maxEntries)
	if err != nil {
		return nil, err
	}
	var list textfile.Node
	if len(roots) == 1 {
		list = member(roots[0], "property")
	}
	if list.Kind != yaml.SequenceNode {
		return nil, file.Errorf(0, "The file is not the reply of `/ws/v1/cluster/scheduler-conf`: it has no list named `property`.")
	}
	if err := file.CheckCount(len(list.Content), maxProperties, "properties"); err != nil {
		return nil, err
	}
	properties := make([]property, len(list.Content))
	for i, entry := range list.Content {
		value := member(entry, "value")
		p := property{name: strings.TrimSpace(member(entry, "name").Value), value: value.Value, file: file, line: entry.Line()}
		switch {
		case p.name == "":
			return nil, file.Errorf(p.line, "The property has no `name`.")
		case value.Kind != yaml.ScalarNode || value.IsNull():
			return nil, p.errorf("has no `value`, or one that is not text.")
		case p.value == "" && (strings.Contains(p.name, ".acl_") || strings.HasSuffix(p.name, labelsKey)):
			p.value = nobody // a store keeps an empty list, which a file cannot
		}
		properties[i] = p
	}
	return properties, nil
}

// member returns the zero node if the object lacks the key.
func member(object textfile.Node, key string) textfile.Node {
	for i := 0; object.Kind == yaml.MappingNode && i+1 < len(object.Content); i += 2 {
		if object.Content[i].Value == key {
			return object.Content[i+1]
		}
	}
	return textfile.Node{}
}
