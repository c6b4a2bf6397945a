// Package files has a real ResourceManager load what Allot exports, and run work in it.
package files
