// Package yarn tests bin/allot against a real ResourceManager and NodeManagers.
package yarn
