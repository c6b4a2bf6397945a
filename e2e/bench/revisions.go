package main

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/allot-project/allot/e2e/repo"
)

var megabytes = regexp.MustCompile(`([0-9.]+) MB\b`)

// measureRevisions returns the megabytes that a year of hourly time plans takes, which needs no cluster.
func measureRevisions(ctx context.Context) (float64, error) {
	log.Print("switching time plans for a year")
	cmd := exec.CommandContext(ctx, "go", "test", "-run", "^$", "-bench", "^BenchmarkRevisions$", "-benchtime", "1x", "-timeout", "1h", "./db")
	cmd.Dir = repo.Path(".")
	out, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("BenchmarkRevisions: %w\n%s", err, out)
	}
	match := megabytes.FindSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("BenchmarkRevisions gave no size:\n%s", out)
	}
	log.Printf("their revisions take %s MB", match[1])
	return strconv.ParseFloat(string(match[1]), 64)
}
