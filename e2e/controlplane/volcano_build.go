package controlplane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
)

const (
	// VolcanoVersion is the release that StartVolcano runs.
	VolcanoVersion = "v1.15.1"
	// volcanoAPIsVersion stands in for the release's own copy of its API types, which its module leaves out.
	volcanoAPIsVersion = "v1.15.2"

	volcanoModule = "volcano.sh/volcano"
)

// Volcano's programs.
const (
	volcanoWebhooks    = "webhook-manager"
	volcanoControllers = "controller-manager"
	volcanoScheduler   = "scheduler"
)

// fetchVolcano returns the directories of Volcano's programs and of its source. They are built once for a machine.
func fetchVolcano(ctx context.Context) (dir, source string, err error) {
	if source, err = moduleSource(ctx, volcanoModule+"@"+VolcanoVersion); err != nil {
		return "", "", err
	}
	if dir, err = buildDir("volcano-" + VolcanoVersion); err != nil {
		return "", "", err
	}
	var missing []string
	for _, name := range []string{volcanoWebhooks, volcanoControllers, volcanoScheduler} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			missing = append(missing, volcanoModule+"/cmd/"+name)
		}
	}
	if len(missing) == 0 {
		return dir, source, nil
	}
	if err := writeVolcanoModule(ctx, dir, source); err != nil {
		return "", "", err
	}
	_, err = goCommand(ctx, dir, append([]string{"install", "-mod=mod", "-ldflags=-s -w"}, missing...)...)
	return dir, source, err
}

// writeVolcanoModule writes a module that requires Volcano, since "go install" refuses a release that has replace directives.
// It takes Kueue's version of each library that both use, so three quarters of the packages are compiled already.
func writeVolcanoModule(ctx context.Context, dir, source string) error {
	kueueDir, err := kueueSource(ctx)
	if err != nil {
		return err
	}
	_, versions, volcanoErr := readModule(ctx, source)
	shared, _, kueueErr := readModule(ctx, kueueDir)
	if err := errors.Join(volcanoErr, kueueErr); err != nil {
		return err
	}
	maps.Copy(versions, shared)
	versions["volcano.sh/apis"] = volcanoAPIsVersion

	file := fmt.Appendf(nil, "module volcano\ngo 1.26.0\nrequire %s %s\n", volcanoModule, VolcanoVersion)
	for module, version := range versions {
		file = fmt.Appendf(file, "replace %s => %[1]s %s\n", module, version)
	}
	return os.WriteFile(filepath.Join(dir, "go.mod"), file, 0o600)
}

// readModule returns the versions that the module in a directory requires, and those that it puts in their place.
func readModule(ctx context.Context, dir string) (required, replaced map[string]string, err error) {
	output, err := goCommand(ctx, os.TempDir(), "mod", "edit", "-json", filepath.Join(dir, "go.mod"))
	if err != nil {
		return nil, nil, err
	}
	type release struct{ Path, Version string }
	var file struct {
		Require []release
		Replace []struct{ New release }
	}
	err = json.Unmarshal(output, &file)
	required, replaced = map[string]string{}, map[string]string{}
	for _, r := range file.Require {
		required[r.Path] = r.Version
	}
	for _, r := range file.Replace {
		if r.New.Version != "" {
			replaced[r.New.Path] = r.New.Version
		}
	}
	return required, replaced, err
}
