//go:build !linux

package slurm

import "golang.org/x/sys/unix"

const searchOnly = unix.O_RDONLY
