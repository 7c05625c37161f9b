// Package core is the review service that the CLI, the MCP server and the supervisor all call.
//
// It gathers a review's [Material] from git and the sandbox, checks what hosts hand in against it,
// lets package workflow decide each transition, and stores the result.
package core

import (
	"path/filepath"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/store/badger"
	"github.com/qa-orch/qa-orch/core/workflow"
)

// Service runs reviews on one data folder. It is safe for concurrent use.
type Service struct {
	Settings config.Settings
	Store    store.Store
	Catalog  *catalog.Catalog

	now       func() time.Time
	materials materialCache
}

// Open returns a service. It touches nothing until a call needs it.
func Open(settings config.Settings) *Service {
	return &Service{
		Settings: settings,
		Store:    badger.Open(filepath.Join(settings.DataDir, "store")),
		Catalog:  catalog.New(settings),
		now:      time.Now,
	}
}

// Close ends the sandbox's workers and hands the store back.
func (s *Service) Close() error {
	s.Catalog.Close()
	return s.Store.Close()
}

// Policy is the model policy in force. It is read on each call, so a change needs no restart.
func (s *Service) Policy() (config.Policy, error) { return config.LoadPolicy(s.Settings.PolicyPath) }

func (s *Service) clock() workflow.Clock {
	return workflow.Clock{Now: s.now().UTC(), Lease: s.Settings.Lease()}
}
