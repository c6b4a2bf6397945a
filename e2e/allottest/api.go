package allottest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// PostJSON posts to the API under the client's session. Any answer but 200 is a *StatusError.
func (c *Client) PostJSON(ctx context.Context, path, body string) ([]byte, error) {
	return c.do(ctx, http.MethodPost, path, "application/json", strings.NewReader(body), http.StatusOK)
}

// Open is Get for an answer that goes on.
func (c *Client) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body) // the status says enough
		return nil, &StatusError{Request: fmt.Sprint("GET ", path), Status: response.StatusCode, Text: textOf(answer)}
	}
	return response.Body, nil
}
