package slurm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

var (
	errBusy      = errors.New("it has jobs, or something under it has")
	errInOthers  = errors.New("an account or association that is not Allot's needs it")
	errNotBarred = errors.New("slurmctld has not heard yet that it is closed")
)

// retirement takes away those of Allot's entries that are no longer wanted.
// Deleting an association cancels its jobs, so each is closed first and
// deleted in a later step, once slurmctld itself counts no job in it.
type retirement struct {
	*Scheduler
	b      *books
	wanted map[key]bool
	// present is the books' entries without those that were deleted since.
	present map[key]settings
	// left says why each entry that is not wanted is still there.
	left map[key]error
}

// retire returns what has to stay for now. Its error means that someone may still be able to submit.
func (s *Scheduler) retire(ctx context.Context, b *books, wanted []entry) (map[key]error, error) {
	r := retirement{Scheduler: s, b: b, wanted: map[key]bool{}, present: maps.Clone(b.entries), left: map[key]error{}}
	for _, e := range wanted {
		r.wanted[e.key], r.wanted[e.key.anyPartition()] = true, true
	}
	var users, holders []key
	for _, k := range slices.SortedFunc(maps.Keys(b.entries), key.compare) {
		switch {
		case r.wanted[k] || !s.owns(b, k):
		case k.user == "":
			holders = append(holders, k)
		case k.plain():
			users = append(users, k)
		default:
			r.left[k] = errNotPlain
		}
	}
	if err := r.bar(ctx, users); err != nil {
		return r.left, err
	}
	r.removeUsers(ctx, users)
	r.removeHolders(ctx, r.withoutBusyQOS(ctx, holders))
	return r.left, nil
}

func (k key) anyPartition() key {
	k.partition = "*"
	return k
}

// bar lets the users submit no more. A member whose pool has only changed its partition keeps the jobs that wait.
func (r *retirement) bar(ctx context.Context, users []key) error {
	barred := make([]entry, len(users))
	for i, k := range users {
		barred[i] = entry{key: k, settings: settings{grpSubmitJobs: "0"}}
		if !r.wanted[k.anyPartition()] {
			barred[i].settings[grpJobs] = "0"
		}
	}
	var errs []error
	for _, c := range changesFor(barred, r.present) {
		errs = append(errs, r.write(ctx, r.b.cluster, c))
	}
	return errors.Join(errs...)
}

func (r *retirement) removeUsers(ctx context.Context, users []key) {
	// The last look at the jobs spares slurmctld a question in every round while one runs.
	jobs, _ := r.Snapshot()
	if users = r.withoutJobs(users, jobs); len(users) == 0 {
		return
	}
	seen, err := r.askController(ctx, users)
	if err == nil {
		jobs, err = readJobs(ctx, r.run)
	}
	var others, defaults changes
	for _, k := range r.withoutJobs(users, jobs) {
		// slurmctld gives the limit and, in brackets, the jobs that count against it.
		switch limit := seen[k][grpSubmitJobs]; {
		case err != nil:
			r.left[k] = err
		case !strings.HasPrefix(limit, "0("):
			r.left[k] = errNotBarred
		case limit != "0(0)":
			r.left[k] = errBusy
		case seen[k]["DefAssoc"] == "Yes":
			defaults.append(remove, k, nil)
		default:
			others.append(remove, k, nil)
		}
	}
	for _, c := range others {
		r.remove(ctx, r.b.cluster, c)
	}
	for _, c := range defaults {
		c.keys = slices.DeleteFunc(c.keys, func(k key) bool {
			err := r.moveDefault(ctx, k)
			if err != nil {
				r.left[k] = err
			}
			return err != nil
		})
		if len(c.keys) > 0 {
			r.remove(ctx, r.b.cluster, c)
		}
	}
}

func (r *retirement) withoutJobs(users []key, jobs []job) []key {
	busy := map[key]bool{}
	for _, j := range jobs {
		busy[key{account: j.account, user: j.user}] = true
	}
	return slices.DeleteFunc(slices.Clone(users), func(k key) bool {
		// One who is still a member has jobs in the new partition too, so only slurmctld can tell.
		if busy[key{account: k.account, user: k.user}] && !r.wanted[k.anyPartition()] {
			r.left[k] = errBusy
		}
		return r.left[k] != nil
	})
}

// askController returns the associations of the users' accounts as slurmctld has them, which may be behind the database.
func (r *retirement) askController(ctx context.Context, users []key) (map[key]map[string]string, error) {
	accounts := make([]string, len(users))
	for i, k := range users {
		accounts[i] = k.account
	}
	text, err := r.run(ctx, "scontrol", "--oneliner", "show", "assoc_mgr", "flags=assoc", "accounts="+strings.Join(slices.Compact(accounts), ","))
	seen := map[key]map[string]string{}
	for record := range readRecords(text, "ClusterName") {
		user, _, _ := strings.Cut(record.fields["UserName"], "(")
		seen[key{account: record.fields["Account"], user: user, partition: record.fields["Partition"]}] = record.fields
	}
	return seen, err
}

// moveDefault gives a user who is about to lose their default account another of theirs, if they have one.
func (r *retirement) moveDefault(ctx context.Context, leaving key) error {
	var next key
	stays := func(k key) bool { return r.wanted[k] || !r.owns(r.b, k) }
	for k := range r.present {
		if k.user == leaving.user && k != leaving && k.plain() && (next.user == "" || stays(k) && !stays(next) || stays(k) == stays(next) && k.compare(next) < 0) {
			next = k
		}
	}
	if next.user == "" || next.account == leaving.account {
		return nil
	}
	_, err := r.run(ctx, "sacctmgr", "--immediate", "modify", "user", "where", "Name="+next.user, "Cluster="+r.b.cluster, "set", "DefaultAccount="+next.account)
	return err
}

// withoutBusyQOS keeps each QOS that a job has. Deleting it would stop Slurm counting that job against the minimum.
func (r *retirement) withoutBusyQOS(ctx context.Context, holders []key) []key {
	without := func(jobs []job, err error) {
		holders = slices.DeleteFunc(holders, func(k key) bool {
			if k.qos != "" && (err != nil || slices.ContainsFunc(jobs, func(j job) bool { return j.qos == k.qos })) {
				r.left[k] = cmp.Or(err, errBusy)
			}
			return r.left[k] != nil
		})
	}
	jobs, _ := r.Snapshot() // as for users, it spares slurmctld a question
	if without(jobs, nil); slices.ContainsFunc(holders, func(k key) bool { return k.qos != "" }) {
		without(readJobs(ctx, r.run))
	}
	return holders
}

// removeHolders deletes accounts and QOS from the leaves up, because deleting an account takes all under it along.
func (r *retirement) removeHolders(ctx context.Context, holders []key) {
	for progress := true; progress && len(holders) > 0; {
		needed := map[key]error{}
		for k, s := range r.present {
			cause := errBusy
			if !r.owns(r.b, k) || errors.Is(r.left[k], errInOthers) {
				cause = errInOthers
			}
			needs := append(qosOf(s[qosList]), key{account: s[parent]})
			if k.user != "" {
				needs = append(needs, k.holder())
			}
			for _, need := range needs {
				if !errors.Is(needed[need], errInOthers) {
					needed[need] = cause
				}
			}
		}
		progress = false
		holders = slices.DeleteFunc(holders, func(k key) bool {
			if r.left[k] = needed[k]; r.left[k] != nil {
				return false
			}
			delete(r.left, k)
			progress = true
			switch c := (change{verb: remove, keys: []key{k}}); {
			case !r.b.elsewhere[k]:
				r.remove(ctx, "", c)
			case k.qos == "":
				r.remove(ctx, r.b.cluster, c)
			}
			return true
		})
	}
}

func (r *retirement) remove(ctx context.Context, cluster string, c change) {
	err := r.write(ctx, cluster, c)
	if err != nil && strings.Contains(err.Error(), "Job(s) active") { // slurmdbd hears of a job's end a moment later
		err = errBusy
	}
	for _, k := range c.keys {
		if err == nil {
			delete(r.present, k)
		} else {
			r.left[k] = err
		}
	}
}
