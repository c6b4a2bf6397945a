package metrics

import (
	"net/http"
	"net/http/pprof"
)

// ProfilesPath is where `go tool pprof` expects profiles.
const ProfilesPath = "/debug/pprof/"

// Profiles serves the heap, allocation and CPU profiles, under the same token as a scrape.
// It leaves out the rest of net/http/pprof, which shows the command line and so its passwords.
func Profiles(token string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+ProfilesPath+"heap", pprof.Handler("heap"))
	mux.Handle("GET "+ProfilesPath+"allocs", pprof.Handler("allocs"))
	mux.HandleFunc("GET "+ProfilesPath+"profile", pprof.Profile)
	return requireToken(token, mux)
}
