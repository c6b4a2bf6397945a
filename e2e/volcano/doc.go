// Package volcano tests Allot against Volcano's own scheduler, controllers and
// admission webhook, with the configuration in docs/volcano.md.
package volcano
