package kubedriver

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const (
	// playedVersion marks a node whose kubelet's API is that of ServeLogs.
	playedVersion = "v0.0.0-played"
	linePeriod    = 250 * time.Millisecond
)

// ServeLogs answers the API server's requests for logs on loopback until ctx ends, for the nodes that are
// there and have no kubelet. A container writes "POD/CONTAINER line N" as it starts, and then four times a second.
func ServeLogs(ctx context.Context, client kubernetes.Interface) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) { writeLog(w, r, client) })
	server := httptest.NewTLSServer(routes)
	context.AfterFunc(ctx, func() {
		server.CloseClientConnections()
		server.Close()
	})
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	patch := fmt.Appendf(nil, `{"status": {"addresses": [{"type": "InternalIP", "address": %q}],
		"daemonEndpoints": {"kubeletEndpoint": {"Port": %d}}, "nodeInfo": {"kubeletVersion": %q}}}`, address.Addr(), address.Port(), playedVersion)
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for i := range nodes.Items {
		if node := &nodes.Items[i]; !hasKubelet(node) {
			if _, err := client.CoreV1().Nodes().PatchStatus(ctx, node.Name, patch); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeLog(w http.ResponseWriter, r *http.Request, client kubernetes.Interface) {
	for next := 0; ; time.Sleep(linePeriod) {
		pod, err := client.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err != nil || pod.Status.StartTime == nil {
			return
		}
		until := time.Now()
		if ended := pod.Status.ContainerStatuses[0].State.Terminated; ended != nil {
			until = ended.FinishedAt.Time
		}
		lines := int(until.Sub(pod.Status.StartTime.Time)/linePeriod) + 1
		if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil && next == 0 {
			next = max(lines-tail, 0)
		}
		for ; next < lines; next++ {
			fmt.Fprintf(w, "%s/%s line %d\n", pod.Name, r.PathValue("container"), next+1)
		}
		if r.FormValue("follow") != "true" || pod.Status.Phase != corev1.PodRunning || http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}
