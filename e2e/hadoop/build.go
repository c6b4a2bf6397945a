package hadoop

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

//go:embed java
var sources embed.FS

// quickJVM suits short runs on few cores.
var quickJVM = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"}

var building sync.Mutex

// Build fetches Hadoop's jars and compiles the rig, unless the machine has them, and returns their class path.
func Build(ctx context.Context) (string, error) {
	building.Lock()
	defer building.Unlock()
	jars, err := cached("hadoop-jars", "java/pom.xml", func(dir string, _ []string) error {
		return runIn(ctx, dir, "mvn", "--batch-mode", "--quiet", "--file=java/pom.xml", "-DincludeScope=runtime", "-DoutputDirectory="+dir,
			"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies")
	})
	if err != nil {
		return "", err
	}
	jars = filepath.Join(jars, "*")
	classes, err := cached("hadoop-rig", "java/*.java", func(dir string, files []string) error {
		return runIn(ctx, dir, "javac", append([]string{"-proc:none", "-classpath", jars, "-d", dir}, files...)...)
	})
	return classes + string(os.PathListSeparator) + jars, err
}

// cached returns a directory that is named after the sources that match a pattern, and has build fill it if it is new.
func cached(name, pattern string, build func(dir string, files []string) error) (string, error) {
	files, err := fs.Glob(sources, pattern)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for _, file := range files {
		text, err := sources.ReadFile(file)
		if err != nil {
			return "", err
		}
		sum.Write(text)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "allot", fmt.Sprintf("%s-%.6x", name, sum.Sum(nil)))
	if exists(dir) {
		return dir, nil
	}

	draft := fmt.Sprint(dir, ".", os.Getpid())
	defer func() { _ = os.RemoveAll(draft) }() // it is gone if all went well
	if err := os.CopyFS(draft, sources); err != nil {
		return "", err
	}
	if err := build(draft, files); err != nil {
		return "", err
	}
	if err := os.Rename(draft, dir); err != nil && !exists(dir) { // another package's tests may have been quicker
		return "", err
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func runIn(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "JAVA_TOOL_OPTIONS="+strings.Join(quickJVM, " ")+" "+os.Getenv("JAVA_TOOL_OPTIONS"))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s (Hadoop needs a JDK of version 17 and Maven): %w\n%s", program, err, output)
	}
	return nil
}
