package adapters

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"docket/internal/agents"
	"docket/internal/issues"
	"docket/queries"
)

const maxAnswer = 16 << 20

// HTTP posts each run to the agent's address.
type HTTP struct{ client *http.Client }

// NewHTTP returns the adapter.
func NewHTTP() HTTP {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// A POST is not sent again, so one that met a connection just as the agent closed it would spend an attempt.
	transport.DisableKeepAlives = true
	return HTTP{&http.Client{
		Transport: transport,
		// A redirect would carry the run's token somewhere that no owner chose.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type payload struct {
	Issue  *issues.Brief `json:"issue"`
	Run    payloadRun    `json:"run"`
	APIURL string        `json:"api_url"`
	Token  string        `json:"token"`
}

type payloadRun struct {
	ID        uuid.UUID `json:"id"`
	Attempt   int32     `json:"attempt"`
	CompanyID uuid.UUID `json:"company_id"`
	AgentID   uuid.UUID `json:"agent_id"`
}

// Run implements Adapter.
func (h HTTP) Run(ctx context.Context, job Job) Result {
	config, err := agents.ParseConfig(job.Config)
	if err != nil {
		return failure(badConfig)
	}
	job.Output.Hide(config.Secrets()...)
	body, err := json.Marshal(payload{
		issues.BriefOf(job.Issue, job.Comments), payloadRun{job.RunID, job.Attempt, job.CompanyID, job.AgentID}, job.APIURL, job.Token,
	})
	if err != nil {
		return failure("The issue could not be written as JSON: %v.", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, config.URL, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return failure("The agent has no valid url.")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Docket")
	for name, value := range config.Headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")

	response, err := h.client.Do(request)
	if err != nil {
		return failure("The agent could not be reached: %s.", withoutAddress(err))
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusAccepted {
		return Result{Accepted: true}
	}
	_, err = io.Copy(job.Output, io.LimitReader(response.Body, maxAnswer))

	var result Result
	switch code := response.StatusCode; {
	case code == http.StatusTooManyRequests:
		result.Outcome, result.RetryAfter = queries.OutcomeLater, retryAfter(response.Header.Get("Retry-After"))
	case code/100 == 3:
		result = failure("The agent answered %d, and Docket follows no redirects. Give the final address.", code)
	case code/100 != 2:
		result = failure("The agent answered %d %s.", code, http.StatusText(code))
	case err != nil:
		result = failure("The agent's answer broke off: %s.", withoutAddress(err))
	default:
		result.Outcome = queries.OutcomeSucceeded
	}
	return result
}

// retryAfter reads seconds or a date, within a second and a day. Zero means that it says neither.
func retryAfter(header string) time.Duration {
	const day = 24 * 60 * 60
	seconds, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
	if date, dateErr := http.ParseTime(header); dateErr == nil {
		seconds = int64(time.Until(date).Seconds()) + 1
	} else if err != nil {
		return 0
	}
	return time.Duration(min(max(seconds, 1), day)) * time.Second
}

func withoutAddress(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name could not be resolved"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its TLS certificate could not be verified"
	}
	return rootCause(err).Error()
}
