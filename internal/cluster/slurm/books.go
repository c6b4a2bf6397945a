package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/allot-project/allot/domain"
)

// books is a copy of Slurm's accounting database, with the settings that it depends on.
type books struct {
	read time.Time
	// config is what `scontrol show config` prints, and cluster its ClusterName.
	config  map[string]string
	cluster string
	// partitions is keyed by name.
	partitions map[string]map[string]string

	// entries has every QOS and this cluster's associations.
	entries map[key]settings
	// owners has the mark of every QOS and account, whoever made it.
	owners map[key]string
	// elsewhere has the accounts and QOS that other clusters on the same database use.
	elsewhere map[key]bool
}

// qosOptions are read of each QOS.
var qosOptions = slices.Concat([]string{priority, grpTRES, grpJobs, grpSubmitJobs, maxWall, preempt}, siteLimits, []string{description})

func readConfig(ctx context.Context, run runner) (config map[string]string, cluster string, err error) {
	text, err := run(ctx, "scontrol", "show", "config")
	if err != nil {
		return nil, "", err
	}
	config = map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, " = "); ok {
			config[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	if !plainName.MatchString(config["ClusterName"]) {
		return nil, "", errors.New("scontrol shows no ClusterName that sacctmgr would take for one name")
	}
	return config, strings.ToLower(config["ClusterName"]), nil
}

func readBooks(ctx context.Context, run runner) (*books, error) {
	b := &books{
		read: time.Now(), partitions: map[string]map[string]string{},
		entries: map[key]settings{}, owners: map[key]string{}, elsewhere: map[key]bool{},
	}
	var accounts, associations, qos [][]string
	group, ctx := errgroup.WithContext(ctx)
	show := func(rows *[][]string, columns string, what ...string) {
		group.Go(func() error {
			text, err := run(ctx, "sacctmgr", append(append([]string{"--noheader", "--parsable2", "show"}, what...), "format="+columns)...)
			*rows = parseRows(text, strings.Count(columns, ",")+1)
			return err
		})
	}
	show(&accounts, "Account,Organization", "account")
	show(&qos, "Name,"+strings.Join(qosOptions, ","), "qos")
	show(&associations, "Cluster,Account,User,Partition,ParentName,Fairshare,GrpTRES,GrpJobs,GrpSubmit,QOS,DefaultQOS", "association", "WOPLimits")
	group.Go(func() (err error) {
		b.config, b.cluster, err = readConfig(ctx, run)
		return err
	})
	group.Go(func() error {
		text, err := run(ctx, "scontrol", "--all", "show", "partitions")
		for r := range readRecords(text, "PartitionName") {
			b.partitions[r.fields["PartitionName"]] = r.fields
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return b, b.enter(accounts, associations, qos)
}

// parseRows leaves any bars in the last column, which alone may hold free text, and skips that text's further lines.
func parseRows(text string, columns int) [][]string {
	var rows [][]string
	for line := range strings.Lines(text) {
		if row := strings.SplitN(strings.TrimSpace(line), "|", columns); len(row) == columns {
			rows = append(rows, row)
		}
	}
	return rows
}

func (b *books) enter(accounts, associations, qos [][]string) error {
	for _, row := range accounts {
		b.owners[key{account: row[0]}] = row[1]
	}
	for _, row := range qos {
		k, s := key{qos: row[0]}, settings{}
		for i, option := range qosOptions {
			s[option] = row[i+1]
		}
		b.entries[k], s[preempt] = s, sortedList(s[preempt])
		b.owners[k], _, _ = strings.Cut(s[description], wallMark)
	}
	for _, row := range associations {
		if row[0] == b.cluster {
			b.entries[key{account: row[1], user: row[2], partition: row[3]}] = settings{
				parent: row[4], fairshare: row[5], grpTRES: row[6], grpJobs: row[7], grpSubmitJobs: row[8], qosList: sortedList(row[9]), defaultQOS: row[10],
			}
			continue
		}
		b.elsewhere[key{account: row[1]}] = true
		for _, k := range qosOf(row[9]) {
			b.elsewhere[k] = true
		}
	}
	if b.entries[key{account: rootAccount}] == nil {
		return fmt.Errorf("sacctmgr shows no root account for the cluster %s: add the cluster, and make Allot's user an administrator", b.cluster)
	}
	return b.tidyTRES()
}

// tidyTRES writes each list of TRES as Allot would.
func (b *books) tidyTRES() error {
	for k, s := range b.entries {
		for _, option := range tresOptions {
			limits, err := parseTRES(s[option])
			if err == nil {
				s[option] = limits.String()
			} else if strings.HasPrefix(b.owners[k.holder()], "allot.") {
				return fmt.Errorf("sacctmgr: %s of %s %w", option, k, err)
			}
		}
	}
	return nil
}

func sortedList(list string) string { return strings.Join(domain.SortedSet(splitList(list)), ",") }

// qosOf reads a list of QOS, in which a sign adds to or takes from the parent's.
func qosOf(list string) []key {
	var keys []key
	for _, name := range splitList(list) {
		keys = append(keys, key{qos: strings.TrimLeft(name, "+-")})
	}
	return keys
}

// holder returns the key that carries the mark: for a user, the account's.
func (k key) holder() key { return key{qos: k.qos, account: k.account} }

func (b *books) listed(setting string) map[string]bool {
	set := map[string]bool{}
	for _, item := range splitList(strings.ToLower(b.config[setting])) {
		set[item] = true
	}
	return set
}
