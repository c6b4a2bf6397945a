package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
)

const profilesPath = "/debug/pprof/"

func bodyOf(response *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the metrics' address answered %s: %s", response.Status, body)
	}
	return body, err
}

func (b *bench) getMetrics(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+b.metricsAddress+path, nil)
	if err != nil {
		return nil, err
	}
	return bodyOf(http.DefaultClient.Do(request))
}

func (b *bench) saveProfile(name string, data []byte) error {
	if err := os.MkdirAll(b.profiles, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.profiles, name+".pprof"), data, 0o600)
}

// saveHeapProfile returns what was live at the latest collection. It forces none, which would lower the resident memory.
func (b *bench) saveHeapProfile(ctx context.Context, name string) (liveMiB int, err error) {
	data, err := b.getMetrics(ctx, profilesPath+"heap")
	if err != nil {
		return 0, err
	}
	heap, err := profile.ParseData(data)
	if err != nil {
		return 0, err
	}
	inUse, err := heap.SampleIndexByName("inuse_space")
	if err != nil {
		return 0, err
	}
	var live int64
	for _, sample := range heap.Sample {
		live += sample.Value[inUse]
	}
	return int(live >> 20), b.saveProfile("heap-"+name, data)
}

// withCPUProfile saves Allot's profile for just as long as something takes. It asks
// for a day's, and then closes its half of the connection, at which Go ends the profile and sends it.
func (b *bench) withCPUProfile(name string, do func() error) error {
	address, err := net.ResolveTCPAddr("tcp", b.metricsAddress)
	if err != nil {
		return err
	}
	conn, err := net.DialTCP("tcp", nil, address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // it has been read by then
	_, err = fmt.Fprintf(conn, "GET %sprofile?seconds=86400 HTTP/1.1\r\nHost: %s\r\n\r\n", profilesPath, address)
	err = errors.Join(err, do(), conn.CloseWrite())
	data, readErr := bodyOf(http.ReadResponse(bufio.NewReader(conn), nil))
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	return errors.Join(err, b.saveProfile("cpu-"+name, data))
}
