// Package idle tests the reading of cards' use from a real Prometheus, and the stop of an idle job on real Kueue.
// The exporters are played, in the formats that the sources of NVIDIA's and AMD's write.
package idle
