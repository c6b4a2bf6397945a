// Package simulated holds the model of Kueue to the suite that real Kueue passes.
package simulated
