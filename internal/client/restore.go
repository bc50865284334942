package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Restored counts what a backup held.
type Restored struct{ Nodes, Runs int }

// Restore streams a backup into the server's store.
func (c *Client) Restore(ctx context.Context, f *File) (restored Restored, err error) {
	if f.folder {
		return restored, fmt.Errorf("%s is a folder, not a backup", f.Name)
	}
	var body io.Reader = f.file
	if f.Size < 0 {
		body = Interruptible(ctx, f.writeTo)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/restore", body)
	if err != nil {
		return restored, err
	}
	request.ContentLength = f.Size
	request.Header.Set("Expect", "100-continue")
	answer, err := c.roundTrip(request)
	if err != nil {
		return restored, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK || mediaType(answer) != "application/json" {
		return restored, c.refusal(answer)
	}
	err = json.NewDecoder(answer.Body).Decode(&restored)
	return restored, err
}
