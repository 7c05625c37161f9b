// Package core is the review service that the CLI, the MCP server and the supervisor all call.
//
// Package material gathers a review's evidence, vetting holds what hosts hand in against it,
// workflow decides each transition, and session stores the result. The service joins the four.
package core

import (
	"path/filepath"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/core/workflow"
)

// ChangeRequest chooses a change, and what to review it against.
type ChangeRequest = material.ChangeRequest

// Service runs reviews on one data folder. It is safe for concurrent use.
type Service struct {
	Settings config.Settings
	Store    store.Store
	Catalog  *catalog.Catalog
	Sessions *session.Store
	// Team is nil where no server is set.
	Team *team.Client
}

// Open returns a service. It touches nothing until a call needs it.
func Open(settings config.Settings) *Service {
	s := &Service{Settings: settings, Store: badger.Open(filepath.Join(settings.DataDir, "store")), Catalog: catalog.New(settings)}
	sources := material.Sources{DataDir: settings.DataDir, Catalog: s.Catalog}
	s.Sessions = &session.Store{DB: s.Store, Sources: sources, Settings: &s.Settings, Now: time.Now}
	if settings.Server != "" {
		s.Team, s.Sessions.OnFinished = team.NewClient(settings, s.Store), s.share
	}
	return s
}

// History is the test history: the team's, where a server is set.
func (s *Service) History() *testhistory.Client {
	history := testhistory.New(s.Store, s.Settings)
	if s.Team != nil {
		history.Backend = team.History(s.Team)
	}
	return history
}

// Gatherer makes the material of reviews. It stores no session.
func (s *Service) Gatherer() material.Gatherer {
	return material.Gatherer{Sources: s.Sessions.Sources, Tests: s.History(), Reviews: earlierReviews{s}, LocalAnswers: s.Team.LocalAnswers}
}

// Close ends the sandbox's workers and hands the store back.
func (s *Service) Close() error {
	s.Catalog.Close()
	return s.Store.Close()
}

// Policy is the model policy in force. It is read on each call, so a change needs no restart.
func (s *Service) Policy() (config.Policy, error) { return config.LoadPolicy(s.Settings.PolicyPath) }

func (s *Service) clock() workflow.Clock {
	return workflow.Clock{Now: s.Sessions.Now().UTC(), Lease: s.Settings.Lease()}
}
