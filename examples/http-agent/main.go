// An HTTP agent. It accepts each run with 202, works in the background, and
// then tells Docket how it went. For short work, just answer 200 with the output.
//
//	go run ./examples/http-agent -listen 127.0.0.1:8080
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"
)

type job struct {
	Issue  struct{ Title, Description string } `json:"issue"`
	Run    struct{ ID string }                 `json:"run"`
	APIURL string                              `json:"api_url"`
	Token  string                              `json:"token"`
}

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	flag.Parse()
	server := &http.Server{Addr: *listen, Handler: http.HandlerFunc(accept), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// accept trusts its caller. Beyond this machine, check a secret from the agent's headers.
func accept(w http.ResponseWriter, r *http.Request) {
	var j job
	if err := json.NewDecoder(r.Body).Decode(&j); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.WriteHeader(http.StatusAccepted)
	go func() {
		output := fmt.Sprintf("%q has %d words.", j.Issue.Title, len(strings.Fields(j.Issue.Description)))
		if err := finish(context.WithoutCancel(r.Context()), j, output); err != nil {
			log.Print(err)
		}
	}()
}

func finish(ctx context.Context, j job, output string) error {
	body, _ := json.Marshal(map[string]string{"outcome": "succeeded", "output": output})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, j.APIURL+"/runs/"+j.Run.ID+"/finish", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+j.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("finishing run %s: %s", j.Run.ID, response.Status)
	}
	return nil
}
