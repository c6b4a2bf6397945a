// Package idle sets what the cards really do beside what jobs hold, and decides which idle jobs get a notice
// and which are stopped. Whatever is not known to be idle is not idle.
package idle
