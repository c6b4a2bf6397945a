package slurm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// normalQOS is the one that a job gets if nothing says otherwise.
const normalQOS = "normal"

// sharedQOS is a QOS, which several accounts may have.
type sharedQOS struct {
	*statement
	total, perAccount, perUser bounds
	// percent has the TRES limits of a relative QOS, on it as a whole or on each account.
	percent bounds
	// replaces has its Grp limits, each of which sets aside that of every association, however low.
	replaces bounds
	priority int
	wall     domain.Duration
	queues   []string
}

// mergeQOS makes one statement of a QOS that several files have, as a dump and a list do from Slurm 25.05 on.
func (im *importer) mergeQOS(statements []*statement) ([]*statement, error) {
	var merged []*statement
	first, last := map[string]*statement{}, map[string]*statement{}
	for _, s := range statements {
		earlier := first[s.name]
		switch {
		case s.kind != kindQOS:
			continue
		case earlier == nil:
			first[s.name], merged = s, append(merged, s)
		case last[s.name].source == s.source:
			return nil, s.errorf("It is there twice.")
		default:
			for id, o := range s.options {
				if kept, has := earlier.options[id]; !has {
					earlier.options[id] = o
				} else if contradicts(id, kept.value, o.value) {
					im.lose(s, "Its `%.60s=%.60s` is left out, since an earlier file has `%.60s`.", o.name, o.value, kept.value)
				}
			}
			clear(s.options)
		}
		last[s.name] = s
	}
	return merged, nil
}

// contradicts compares two values of an option that the plan takes up. Each kind of file has its own way to write them.
func contradicts(id, a, b string) bool {
	switch id {
	case "maxwall":
		return parseWall(a) != parseWall(b)
	case "grptres", "maxtresperuser", "maxtresperaccount":
		ofA, _ := parseTRES(a)
		ofB, _ := parseTRES(b)
		return !maps.Equal(ofA, ofB)
	default:
		return a != b && (id == "priority" || strings.Contains(id, "jobs"))
	}
}

// readQOS leaves out those that Allot wrote.
func (im *importer) readQOS(statements []*statement) error {
	merged, err := im.mergeQOS(statements)
	if err != nil {
		return err
	}
	var order siteOrder
	for _, s := range merged {
		if strings.HasPrefix(s.take("Description"), names("").owner()) {
			clear(s.options)
			continue
		}
		total, totalErr := im.takeBounds(s, groupBounds)
		perAccount, perAccountErr := im.takeBounds(s, perAccountBounds)
		perUser, perUserErr := im.takeBounds(s, perUserBounds)
		rank, rankErr := takeNumber(s, priority)
		if err := cmp.Or(totalErr, perAccountErr, perUserErr, rankErr); err != nil {
			return err
		}
		n, _ := rank.Get()
		order.addPriority(int(n))
		q := &sharedQOS{
			statement: s, total: total, perAccount: perAccount, perUser: perUser, replaces: total,
			priority: int(n), wall: takeWall(s),
		}
		if takeFlag(s, "Relative") {
			im.makeRelative(q)
		}
		im.qos[s.name] = q
	}
	for _, q := range im.qos {
		if n := order.planPriority(q.priority); n != q.priority {
			im.lose(q.statement, "Its priority of %d becomes %d in the plan, which keeps the order. Connected to this cluster, Allot writes that as %[1]d again.", q.priority, n)
			q.priority = n
		}
	}
	return nil
}

// takeFlag reports whether a QOS has the flag, and leaves its others as a loss.
func takeFlag(s *statement, flag string) bool {
	flags := splitList(s.take("Flags"))
	rest := slices.DeleteFunc(slices.Clone(flags), func(f string) bool { return strings.EqualFold(f, flag) })
	s.set("Flags", strings.Join(rest, ","))
	return len(rest) < len(flags)
}

// makeRelative takes the TRES limits for percentages of the cluster. 0% is an amount like any other.
func (im *importer) makeRelative(q *sharedQOS) {
	percentages := func(b bounds) bounds {
		found := b.without(bounds{runningJobs: 0, submittedJobs: 0})
		maps.DeleteFunc(found, func(_ string, n domain.Amount) bool { return n == 0 })
		return found
	}
	q.percent = percentages(q.total).within(percentages(q.perAccount))
	q.total, q.perAccount = q.total.without(percentages(q.total)), q.perAccount.without(percentages(q.perAccount))
	if each := percentages(q.perUser); len(each) > 0 {
		im.lose(q.statement, "A user's limit cannot be a percentage, so `MaxTRESPerUser=%.60s` is left out.", tres(each))
		q.perUser = q.perUser.without(each)
	}
}

// forEachUser returns the limits on a user, given the MaxJobs and MaxSubmitJobs of their association.
// Those count only where the QOS has no such limit, whether per user or per account.
func (q *sharedQOS) forEachUser(association bounds) bounds {
	return q.perUser.before(association.without(q.perAccount))
}

// loseOfQOS lists what follows from which queues have each QOS.
func (im *importer) loseOfQOS() {
	for _, q := range im.qos {
		switch {
		case len(q.queues) == 0 && len(q.replaces)+len(q.percent)+len(q.perAccount)+len(q.perUser)+q.priority+int(q.wall) > 0:
			im.lose(q.statement, "It is no account's default QOS, so its limits and its priority are left out.")
		case len(q.queues) > 1 && len(q.replaces) > 0 && !q.total.bars():
			im.lose(q.statement, "Its Grp limits hold for %s together. In the plan each has them to itself.", domain.ListNames(q.queues))
		}
		var members []string
		for _, name := range q.queues {
			members = append(members, im.Plan.Queues[name].Members...)
		}
		if len(q.perUser) > 0 && len(domain.SortedSet(members)) < len(members) {
			im.lose(q.statement, "Its limits per user hold over all of a user's accounts. In the plan they count in each queue separately.")
		}
	}
}

// qosChoice is the QOS that an association's jobs may name, and its default.
type qosChoice struct {
	allowed  []string
	standard string
}

// takeQOSChoice applies an association's settings to those of its parent.
func (im *importer) takeQOSChoice(s *statement, above qosChoice) qosChoice {
	c := qosChoice{allowed: above.allowed, standard: cmp.Or(strings.ToLower(s.take(defaultQOS)), above.standard)}
	list := splitList(strings.ToLower(s.take(qosList)))
	if len(list) > 0 {
		allowed := map[string]bool{}
		if strings.ContainsAny(list[0][:1], "+-") {
			for _, name := range above.allowed {
				allowed[name] = true
			}
		}
		removes := false // a sign holds until the next
		for _, item := range list {
			removes = item[0] == '-' || removes && item[0] != '+'
			allowed[strings.TrimLeft(item, "+-")] = !removes
		}
		c.allowed = domain.Keep(domain.SortedNames(allowed), func(name string) bool { return allowed[name] })
	}
	if others := domain.Keep(c.allowed, func(name string) bool { return name != c.name() }); len(list) > 0 && len(others) > 0 {
		im.lose(s, "Its jobs may also ask for the QOS %s. The plan has only the limits and the priority of `%.70s`.", domain.ListNames(others), c.name())
	}
	return c
}

// name returns the QOS of a job that asks for none.
func (c qosChoice) name() string {
	if c.standard == "" && len(c.allowed) == 1 {
		return c.allowed[0]
	}
	return cmp.Or(c.standard, normalQOS)
}
