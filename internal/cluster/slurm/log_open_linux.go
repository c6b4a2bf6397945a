package slurm

import "golang.org/x/sys/unix"

// searchOnly opens a directory that Allot may pass through but not list, as a home often is.
const searchOnly = unix.O_PATH
