// Package core is the review service that the CLI, the MCP server and the supervisor all call.
package core

import (
	"path/filepath"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/store"
)

// Service runs reviews on one data folder. It is safe for concurrent use.
type Service struct {
	Settings config.Settings
	Store    *store.Store
}

// Open returns a service. It touches nothing until a call needs it.
func Open(settings config.Settings) *Service {
	return &Service{Settings: settings, Store: store.Open(filepath.Join(settings.DataDir, "store"))}
}

// Close hands the store back and ends the sandbox's workers.
func (s *Service) Close() error { return s.Store.Close() }
