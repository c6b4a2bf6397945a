// Package journal is the record of every job: how it is pieced together from what a cluster shows, and how it is told.
package journal
