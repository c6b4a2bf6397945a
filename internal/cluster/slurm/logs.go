package slurm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// output is where a batch job writes. stdout and stderr are patterns, and empty for the default.
type output struct {
	interactive               bool
	host, dir, stdout, stderr string
	// restarts is how often the job was requeued, if that is known.
	restarts string
	// forgotten is set if Slurm no longer knows the patterns.
	forgotten bool
}

// logFile is one of a job's output files.
type logFile struct {
	name, path string
	job        job
}

// Logs names each part's output, and its errors if those go to a file of their own.
func (c control) Logs(ctx context.Context, state *domain.State, parts []domain.Job) ([]string, error) {
	files, err := c.logFiles(ctx, state, parts)
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.name
	}
	return names, err
}

// ReadLog reads the file on Allot's server, if it is the job owner's own.
func (c control) ReadLog(ctx context.Context, state *domain.State, parts []domain.Job, request cluster.LogRequest) (io.ReadCloser, error) {
	files, err := c.logFiles(ctx, state, parts)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(files, func(file logFile) bool { return file.name == request.Name })
	if i < 0 {
		return nil, domain.NotFound("log", request.Name)
	}
	j := files[i].job
	groups, _ := c.run(ctx, "id", "-G", "--", j.user) // without them, fewer directories are open to the owner
	file, err := openAs(unixUser{j.uid, strings.Fields(groups)}, files[i].path, j.first)
	if err != nil {
		if j.output.forgotten {
			return nil, domain.Refuse(domain.ErrNotFound, "%s That is the default name: before version 24.05, Slurm forgets the real one minutes after a job's end.", err)
		}
		return nil, err
	}
	var goesOn func() bool
	if request.Follow {
		goesOn = func() bool {
			family, _ := j.family()
			jobs, err := findJobs(ctx, c.run, []string{family})
			return err != nil || slices.ContainsFunc(jobs, func(now job) bool { return now.id == j.id && !now.ended() })
		}
	}
	return newTail(ctx, file, request.Tail, goesOn)
}

func (c control) logFiles(ctx context.Context, state *domain.State, parts []domain.Job) ([]logFile, error) {
	jobs, _, err := c.find(ctx, state, parts)
	if err != nil {
		return nil, err
	}
	earlier, err := c.forgotten(ctx, state, parts, jobs)
	if err != nil {
		return nil, err
	}
	jobs = append(jobs, earlier...)
	slices.SortFunc(jobs, func(a, b job) int {
		return cmp.Or(cmp.Compare(len(a.label), len(b.label)), cmp.Compare(a.label, b.label))
	})

	var files []logFile
	why := "Slurm no longer knows this job."
	for _, j := range jobs {
		family, kind := j.family()
		stdout := j.outputPath(j.output.stdout)
		stderr := j.outputPath(cmp.Or(j.output.stderr, j.output.stdout))
		switch {
		case j.output.interactive:
			why = "The job is interactive, so its output goes to its terminal."
		case j.hosts == "" && j.state != "COMPLETING" && !j.requeued:
			why = "The job has not started, so it has no output."
		case kind == kindHeterogeneous && j.id != family:
			why = "Only the first component of a heterogeneous job runs its script."
		default:
			why = "The job sends its output to /dev/null."
			if stdout != "/dev/null" {
				files = append(files, logFile{j.label + ".out", stdout, j})
			}
			if stderr != "/dev/null" && stderr != stdout {
				files = append(files, logFile{j.label + ".err", stderr, j})
			}
		}
	}
	if len(files) == 0 {
		return nil, domain.Refuse(domain.ErrNotFound, "%s", why)
	}
	return files, nil
}

// forgotten returns from accounting the parts that slurmctld no longer has, each as it last ran.
func (c control) forgotten(ctx context.Context, state *domain.State, parts []domain.Job, present []job) ([]job, error) {
	has := map[string]bool{}
	for _, j := range present {
		has[j.id] = true
	}
	var ids []string
	for _, part := range parts {
		if !has[part.ID] && jobNumber.MatchString(part.ID) {
			ids = append(ids, part.ID)
		}
	}
	attempts, err := attemptsOf(ctx, c.run, slices.Concat(attemptColumns, []string{"StdOut", "StdErr"}), ids)
	tooOld := err != nil && strings.Contains(err.Error(), "Invalid field")
	if tooOld {
		attempts, err = attemptsOf(ctx, c.run, attemptColumns, ids)
	}
	var jobs []job
	isGiven := among(state, parts)
	for _, ofID := range attempts {
		var last job
		for _, a := range ofID {
			if isGiven(a.job) && (a.hosts != "" || last.id == "") {
				last = a.job
			}
		}
		if last.output.forgotten = tooOld; last.id != "" {
			jobs = append(jobs, last)
		}
	}
	return jobs, err
}

var outputField = regexp.MustCompile(`%(\d*)(.)`)

// outputPath fills in a pattern as slurmstepd does for a batch script. See "filename pattern" in sbatch(1).
func (j job) outputPath(pattern string) string {
	family, kind := j.family()
	const noTask = "4294967294"
	task := noTask
	if kind == kindArray {
		task = strings.TrimPrefix(j.label, family+"_")
	} else {
		family = j.id
	}
	// Older versions of squeue make up a default, which is wrong for a task.
	if pattern == "" || pattern == j.output.dir+"/slurm-"+j.id+".out" {
		if pattern = "slurm-%j.out"; kind == kindArray {
			pattern = "slurm-%A_%a.out"
		}
	}
	host := j.output.host
	if hosts, _ := expandHosts(j.hosts, new(maxHosts)); host == "" && len(hosts) > 0 {
		host = hosts[0]
	}
	numbers := map[string]string{"A": family, "a": task, "b": task[max(len(task)-1, 0):], "J": j.id, "j": j.id, "n": "0", "r": cmp.Or(j.output.restarts, "0"), "t": "0"}
	words := map[string]string{"%": "%", "N": host, "s": "batch", "u": j.user, "x": j.name}

	path := strings.ReplaceAll(pattern, `\`, "")
	if path == pattern { // a backslash switches all fields off
		path = outputField.ReplaceAllStringFunc(pattern, func(field string) string {
			match := outputField.FindStringSubmatch(field)
			if number, is := numbers[match[2]]; is {
				width, _ := strconv.Atoi(match[1])
				return fmt.Sprintf("%0*s", min(width, 10), number)
			}
			return cmp.Or(words[match[2]], field)
		})
	}
	if filepath.IsAbs(pattern) {
		return path
	}
	return j.output.dir + "/" + path // not cleaned, since ".." after a link leads elsewhere
}
