// Package server is `qa-orch serve`: the HTTP face of a team's service, with its credentials, limits and logs.
// See docs/reference/server.md.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/qa-orch/qa-orch/cmd/internal/server/access"
	"github.com/qa-orch/qa-orch/cmd/internal/server/pages"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/core/store/postgres"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/mcp"
)

// stopLimit is how long running requests have to end, once the server is told to stop.
const stopLimit = 25 * time.Second

// Options configures a server.
type Options struct {
	// URL is where people reach it. OpenID Connect and a proxy need it.
	URL             string
	TLSCert, TLSKey string
	// OIDCIssuer, if set, lets people sign in through that provider.
	OIDCIssuer, OIDCClientID, OIDCSecret string
	// Retain is how long runs, reviews and audit events are kept. With 0 they all are.
	Retain time.Duration
	// Rate is how many requests a second one credential may keep making.
	Rate    int
	Version string
	Log     *slog.Logger
}

// Server answers HTTP from one store.
type Server struct {
	Options
	public  *url.URL
	tls     *tls.Config
	service team.Service
	access  access.Registry
	pages   *pages.Pages
	metrics *metrics
	// callers limits each credential, and strangers each address that has none.
	callers, strangers *limiter
	bodies             *semaphore.Weighted
}

// OpenStore opens PostgreSQL where QA_ORCHESTRATOR_DATABASE_URL is set. The embedded store is not the one
// that holds this user's own reviews, so that a server never shows those.
func OpenStore(ctx context.Context, dataDir string) (store.Store, error) {
	if url := os.Getenv(databaseVariable); url != "" {
		return postgres.Open(ctx, url)
	}
	return badger.OpenResident(StorePlace(dataDir)), nil
}

const databaseVariable = "QA_ORCHESTRATOR_DATABASE_URL"

// StorePlace tells people where OpenStore looks.
func StorePlace(dataDir string) string {
	if os.Getenv(databaseVariable) != "" {
		return "PostgreSQL"
	}
	return filepath.Join(dataDir, "server")
}

// New checks the options.
func New(db store.Store, options Options) (s *Server, err error) {
	s = &Server{
		Options: options, service: team.Service{Store: db}, access: access.Registry{Store: db}, metrics: &metrics{byLabels: map[string]latencies{}},
		callers: newLimiter(options.Rate), strangers: newLimiter(strangerRate), bodies: semaphore.NewWeighted(bodyBudget),
	}
	if s.public, err = url.Parse(s.URL); err != nil || s.URL != "" && (!team.IsConfidential(s.public) || len(s.public.Path) > 1) {
		return nil, fault.Errorf("--url is %q; give the https:// address of the server, with no path", s.URL)
	}
	if s.Rate < 1 {
		return nil, fault.Errorf("--rate is %d; give a number above 0", s.Rate)
	}
	if s.OIDCIssuer != "" || s.OIDCClientID != "" {
		if issuer, err := url.Parse(s.OIDCIssuer); err != nil || !team.IsConfidential(issuer) || s.URL == "" || s.OIDCClientID == "" {
			return nil, fault.Errorf("OpenID Connect needs an https:// --oidc-issuer, --oidc-client-id, and --url for the provider to send people back to")
		}
	}
	if s.TLSCert != "" || s.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			return nil, fault.Errorf("%w; give --tls-cert and --tls-key as PEM files", err)
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	s.pages = pages.New(s.service, s.origin, s.OIDCIssuer != "")
	return s, nil
}

// origin is the address by which a request's sender knows the server.
func (s *Server) origin(r *http.Request) string {
	switch {
	case s.URL != "":
		return s.public.Scheme + "://" + s.public.Host
	case r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// Handler routes every request. Only the health check and the ways to sign in need no credential.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.health)
	mux.HandleFunc("POST /sign-in", s.forBrowsers(s.signInWithToken))
	if s.OIDCIssuer != "" {
		mux.HandleFunc("GET /oidc/start", s.forBrowsers(s.startOIDC))
		mux.HandleFunc("GET /oidc/callback", s.forBrowsers(s.finishOIDC))
	}

	for _, op := range team.Operations() {
		mux.Handle("POST "+team.APIPath+op.About().Name, s.forPrograms(s.operation(op)))
	}
	mux.Handle("GET "+team.APIPath+"openapi.json", s.forPrograms(s.describe))
	mux.Handle("/api/", s.forPrograms(unknownOperation))
	mux.Handle("GET /metrics", s.forPrograms(s.writeMetrics))
	var hosts []string
	if s.URL != "" {
		hosts = append(hosts, s.public.Hostname())
	}
	tools := mcp.Handler(s.service, s.Version, hosts...)
	mux.Handle("/mcp", s.forPrograms(func(w http.ResponseWriter, r *http.Request) error {
		tools.ServeHTTP(w, r)
		return nil
	}))

	mux.Handle("POST /sign-out", s.forPeople(s.signOut))
	for pattern, page := range s.pages.Routes() {
		mux.Handle(pattern, s.forPeople(page))
	}
	protection := http.NewCrossOriginProtection()
	if s.URL != "" {
		_ = protection.AddTrustedOrigin(s.origin(nil)) // New has checked it.
	}
	return s.observe(protection.Handler(mux))
}

// Serve answers until ctx ends, and then lets the running requests finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.Handler(), TLSConfig: s.tls, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: headerLimit, ReadTimeout: 2 * headerLimit, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	background.Go(func() { s.sweep(ctx) })
	background.Go(func() {
		<-ctx.Done()
		s.Log.Info("stopping")
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopLimit)
		defer cancel()
		if server.Shutdown(patience) != nil {
			_ = server.Close() // Their clients send them again.
		}
	})
	var err error
	if s.tls != nil {
		err = server.ServeTLS(listener, "", "")
	} else {
		err = server.Serve(listener)
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) sweep(ctx context.Context) {
	for ctx.Err() == nil {
		if err := errors.Join(s.service.Sweep(ctx, time.Now(), s.Retain), s.access.Sweep(ctx, time.Now())); err != nil && ctx.Err() == nil {
			s.Log.Error("removing old records", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Hour):
		}
	}
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	if _, err := s.service.IsEmpty(ctx); err != nil { // A database can be up without its table.
		s.refuse(w, r, err)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}
