package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

var etcdClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: parallelWrites}}

// Store puts an encoded object into etcd, under a key such as "pods/NAMESPACE/NAME". The API server then serves
// it like any other. That is many times quicker than creating it, but nothing checks it or gives it a UID.
func (cp *ControlPlane) Store(ctx context.Context, key string, object []byte) error {
	body, err := json.Marshal(map[string][]byte{"key": []byte("/registry/" + key), "value": object})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, cp.etcdURL+"/v3/kv/put", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := etcdClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd refused %s: %s", key, answer)
	}
	return err
}
