package slurm

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// words is a list, which the JSON of Slurm 22.05 has as one text with commas.
type words []string

// UnmarshalJSON takes either form.
func (w *words) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*w = splitList(text)
		return nil
	}
	return json.Unmarshal(data, (*[]string)(w))
}

func machinesOfJSON(file textfile.File, text []byte) ([]machine, error) {
	var listed struct {
		Nodes []struct{} `json:"nodes"` // which take no memory
	}
	err := decodeJSON(file, text, &listed, howToList)
	if err := cmp.Or(err, file.CheckCount(len(listed.Nodes), domain.MaxNodes, "nodes")); err != nil {
		return nil, err
	}
	var reply struct {
		Nodes []machine `json:"nodes"`
	}
	if err := decodeJSON(file, text, &reply, howToList); err != nil {
		return nil, err
	}
	for _, m := range reply.Nodes {
		if len(m.State) == 0 {
			return nil, file.Errorf(0, "The node `%.70s` has no `State`. %s", m.Name, howToList)
		}
	}
	return reply.Nodes, nil
}

// decodeJSON ends an error with the advice.
func decodeJSON(file textfile.File, text []byte, into any, advice string) error {
	err := json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return file.Errorf(textfile.LineAt(text, syntax.Offset), "The file is not valid JSON: %v. %s", syntax, advice)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return file.Errorf(0, "`%.60s` has a value of the wrong type. %s", mismatch.Field, advice)
	}
	return err
}
