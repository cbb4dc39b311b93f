package bench

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/kit/progress"
	"github.com/twinbench/twinbench/internal/stage/worker"
)

func init() {
	gob.Register(offlineRequest{})
	gob.Register(offlineReply{})
}

// CompileOffline compiles a source for an API that may have no device; see [backend.OfflineBackend].
func (s *Session) CompileOffline(ctx context.Context, api backend.API, source backend.Source) (backend.Report, error) {
	reply, err := ask[offlineReply](ctx, s, offlineRequest{API: api, Source: source})
	if err != nil {
		s.Close()
		return backend.Report{}, err
	}
	if reply.Refusal != nil {
		return reply.Report, reply.Refusal
	}
	return reply.Report, nil
}

type offlineRequest struct {
	API    backend.API
	Source backend.Source
}

type offlineReply struct {
	Report  backend.Report
	Refusal *backend.BuildError
}

func (r offlineRequest) serve(_ context.Context, _ *engine, listener worker.Listener) (any, error) {
	compiler, ok := r.API.Backend().(backend.OfflineBackend)
	if !ok {
		return nil, fmt.Errorf("backend %s compiles only for a device", r.API)
	}
	listener.Announce.Doing("compiling", progress.CompileLimit)
	report, err := compiler.CompileOffline(r.Source)
	if refusal, ok := errors.AsType[*backend.BuildError](err); ok {
		listener.Notify(fmt.Sprintf("%s does not compile:\n%s", r.Source.Name, refusal.Log))
		return offlineReply{Report: report, Refusal: refusal}, nil
	}
	return offlineReply{Report: report}, err
}
