package domain

import (
	"sort"
	"strings"
)

// replaced returns a list with the changed items in the place of their namesakes, or added, and without
// those that are gone. All three are sorted by key. It leaves the list as it is.
func replaced[T any](list, changed []T, gone []string, key func(*T) string) []T {
	next := make([]T, 0, len(list)+len(changed))
	for len(changed)+len(gone) > 0 {
		var at string
		puts := len(gone) == 0 || len(changed) > 0 && key(&changed[0]) <= gone[0]
		if puts {
			at = key(&changed[0])
		} else {
			at, gone = gone[0], gone[1:]
		}
		i, found := search(list, at, key)
		if next, list = append(next, list[:i]...), list[i:]; found {
			list = list[1:]
		}
		if puts {
			next, changed = append(next, changed[0]), changed[1:]
		}
	}
	return append(next, list...)
}

// search is a binary search that copies no item.
func search[T any](list []T, wanted string, key func(*T) string) (int, bool) {
	return sort.Find(len(list), func(i int) int { return strings.Compare(wanted, key(&list[i])) })
}

func nodeName(n *Node) string { return n.Name }

func jobID(j **Job) string { return (*j).ID }
