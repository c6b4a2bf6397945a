// Package yunikorn tests what Allot writes for YuniKorn on a real API server. With the
// build tag "yunikorn", it also runs YuniKorn itself, from the binary that -scheduler names.
package yunikorn
