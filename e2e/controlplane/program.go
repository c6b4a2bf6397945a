package controlplane

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
)

// program is a command in a release of a Go module.
type program struct {
	module, version string
	// command is the directory of the main package, within the module.
	command string
}

func (p program) name() string { return path.Base(path.Join(p.module, p.command)) }

// BuildPrograms builds Kueue, every operator and Volcano, unless the machine has them.
func BuildPrograms(ctx context.Context) error {
	for _, p := range []program{kueueProgram, JobSet.program, KubeRay.program, Trainer.program, TrainingOperator.program} {
		if _, _, err := p.fetch(ctx); err != nil {
			return err
		}
	}
	_, _, err := fetchVolcano(ctx)
	return err
}

// buildDir creates a directory that lasts from one run to the next.
func buildDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "allot", name)
	return dir, os.MkdirAll(dir, 0o755)
}

// fetch returns the binary and the directory of the module's source. It is built once for
// a machine, and on its own, so that it has the dependencies that it was released with.
func (p program) fetch(ctx context.Context) (binary, source string, err error) {
	dir, err := buildDir(p.name() + "-" + p.version)
	if err != nil {
		return "", "", err
	}
	binary = filepath.Join(dir, p.name())
	if _, err := os.Stat(binary); err != nil {
		if _, err := goCommand(ctx, dir, "install", path.Join(p.module, p.command)+"@"+p.version); err != nil {
			return "", "", err
		}
	}
	source, err = moduleSource(ctx, p.module+"@"+p.version)
	return binary, source, err
}

// moduleSource downloads a module and returns its directory.
func moduleSource(ctx context.Context, version string) (string, error) {
	output, err := goCommand(ctx, os.TempDir(), "mod", "download", "-json", version)
	if err != nil {
		return "", err
	}
	var module struct{ Dir string }
	err = json.Unmarshal(output, &module)
	return module.Dir, err
}

func goCommand(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOBIN="+dir), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return output, nil
}
