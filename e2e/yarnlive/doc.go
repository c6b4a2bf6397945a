// Package yarnlive tests Allot's connection to a real ResourceManager: what it writes there, and what it reads back.
package yarnlive
