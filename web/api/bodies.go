package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"docket/internal/access"
	"docket/internal/fault"
)

// The limits on the bodies of requests.
const (
	// MaxRequestBytes limits one body.
	MaxRequestBytes = 16 << 20
	// maxBytesAtOnce limits all the large bodies that are being handled. Each takes several times its size in memory.
	maxBytesAtOnce = MaxRequestBytes + 8<<20
	// smallBody is the size up to which a body is never held back, so that large ones delay no ordinary request.
	smallBody = 64 << 10
	// longestBodyWait is how long a large body waits for its turn.
	longestBodyWait = 10 * time.Second
)

// Bodies bounds the memory that the bodies of requests take together.
type Bodies struct{ bytes *semaphore.Weighted }

// NewBodies returns the bound for one server.
func NewBodies() *Bodies { return &Bodies{bytes: semaphore.NewWeighted(maxBytesAtOnce)} }

// Admit makes a large body wait for its turn before it is read, and refuses one
// from an actor who can change nothing. Call release when the request has been answered.
func (b *Bodies) Admit(request *http.Request, actor access.Actor) (release func(), err error) {
	body := &admittedBody{ReadCloser: request.Body, ctx: request.Context(), bodies: b, actor: actor}
	switch size := request.ContentLength; {
	case size > smallBody:
		err = body.reserve(size)
	case size < 0:
		request.Body = body // its size shows only as it is read
	}
	return func() { b.bytes.Release(body.reserved) }, err
}

type admittedBody struct {
	io.ReadCloser
	ctx    context.Context
	bodies *Bodies
	actor  access.Actor

	read, reserved int64
}

func (a *admittedBody) Read(p []byte) (int, error) {
	if a.read > smallBody && a.reserved == 0 {
		if err := a.reserve(MaxRequestBytes); err != nil {
			return 0, err
		}
	}
	n, err := a.ReadCloser.Read(p)
	a.read += int64(n)
	return n, err
}

func (a *admittedBody) reserve(size int64) error {
	if err := a.actor.RequireAnywhere(access.File); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(a.ctx, longestBodyWait)
	defer cancel()
	if a.bodies.bytes.Acquire(waiting, size) != nil {
		return &fault.Error{
			Code:       fault.TooMany,
			RetryAfter: longestBodyWait,
			Message:    "Docket handles at most 24 MB of large requests at once, and is at that limit. Nothing was changed; send this again.",
		}
	}
	a.reserved = size
	return nil
}
