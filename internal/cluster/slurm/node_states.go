package slurm

import (
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// drainReason starts the reason of a drain that is Allot's.
const drainReason = "Allot maintenance"

// nodeState is the meaning of one of a node's states or flags. One that is blank changes nothing.
type nodeState struct {
	down, drains, cordons bool
	// asleep is set if Slurm expects no answer from the node, and starts it for a job.
	asleep bool
	note   string
}

const notResponding = "NOT_RESPONDING"

var nodeStates = map[string]nodeState{
	"IDLE": {}, "MIXED": {}, "ALLOCATED": {}, "COMPLETING": {}, "PLANNED": {}, "RESUME": {}, "UNDRAIN": {}, "REBOOT_CANCELED": {},
	"CLOUD": {}, "DYNAMIC_NORM": {}, "DYNAMIC_FUTURE": {}, "POWER_UP": {}, "POWER_DOWN": {}, "POWER_DOWN_FORCE": {},
	notResponding: {}, // see setState

	"DOWN": {down: true}, "ERROR": {down: true}, "FAIL": {down: true}, "FAILING": {down: true}, "FUTURE": {down: true},
	"INVAL": {down: true}, "INVALID": {down: true}, "INVALID_REG": {down: true}, "UNKNOWN": {down: true},

	"DRAIN": {drains: true}, "DRAINING": {drains: true}, "DRAINED": {drains: true},
	"MAINT": {cordons: true}, "MAINTENANCE": {cordons: true}, "REBOOT_ISSUED": {cordons: true},
	"POWER_DRAIN": {cordons: true}, "POWER_DOWN_ASAP": {cordons: true},

	"POWERED_DOWN":  {asleep: true, note: "It is powered down, and Slurm starts it for a job."},
	"POWERING_DOWN": {asleep: true, note: "It is being powered down, after which Slurm can start it for a job."},
	"POWERING_UP":   {asleep: true, note: "It is being powered up."},

	"REBOOT_REQUESTED": {note: "It takes jobs until it is idle, and then reboots."}, // unless it drains too
	"RESERVED":         {note: "A reservation has some or all of it, which only that reservation's jobs can use."},
	"BLOCKED":          {note: "It takes no job while another has its part of the topology to itself."},
	"PERFCTRS":         {note: "It takes no job while another has its network's performance counters."},
	"EXTERNAL":         {note: "It has no slurmd, so Slurm allocates it and starts nothing on it."},
}

// stateSigns are the short forms of flags, which follow a state's name.
var stateSigns = map[rune]string{
	'*': notResponding, '~': "POWERED_DOWN", '#': "POWERING_UP", '!': "POWER_DOWN", '%': "POWERING_DOWN",
	'$': "MAINTENANCE", '@': "REBOOT_REQUESTED", '^': "REBOOT_ISSUED", '-': "PLANNED",
}

// states returns the node's state and its flags, each by its full name.
func (m machine) states() []string {
	var states []string
	for _, word := range slices.Concat(m.State, m.Flags) {
		name := strings.TrimRightFunc(word, func(r rune) bool { return stateSigns[r] != "" })
		if name != "" {
			states = append(states, strings.ToUpper(name))
		}
		for _, sign := range word[len(name):] {
			states = append(states, stateSigns[sign])
		}
	}
	return states
}

func (m machine) drained() bool {
	return slices.ContainsFunc(m.states(), func(state string) bool { return nodeStates[state].drains })
}

func (m machine) drainedByAllot() bool {
	return m.drained() && strings.HasPrefix(m.Reason, drainReason)
}

func (m machine) setState(node *domain.Node) {
	var down, asleep bool
	var notes []string
	states := m.states()
	for _, name := range domain.SortedSet(states) {
		state, known := nodeStates[name]
		down, asleep, node.Cordoned = down || state.down, asleep || state.asleep, node.Cordoned || state.drains || state.cordons
		if !known {
			notes = append(notes, "Allot does not know Slurm's state "+domain.Quote(textfile.Storable(name))+", and assumes that the node takes jobs.")
		} else if state.note != "" {
			notes = append(notes, state.note)
		}
	}
	node.Ready, node.OwnCordon = !down && (asleep || !slices.Contains(states, notResponding)), m.drainedByAllot()
	why := textfile.Storable(strings.TrimSuffix(strings.Join(states, "+")+": "+m.Reason, ": "))
	switch {
	case !node.Ready:
		node.Cause = why
	case !node.Cordoned:
		node.Notes = append(node.Notes, notes...)
	case !node.OwnCordon:
		node.Notes = append(node.Notes, "Slurm has it as "+why)
	}
}
