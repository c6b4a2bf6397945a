// Prebuild builds the programs that the tests run, so that no test has to share the machine with a compiler.
package main

import (
	"context"
	"log"

	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/hadoop"
)

func main() {
	if err := controlplane.BuildPrograms(context.Background()); err != nil {
		log.Fatal(err)
	}
	if _, err := hadoop.Build(context.Background()); err != nil {
		log.Fatal(err)
	}
}
