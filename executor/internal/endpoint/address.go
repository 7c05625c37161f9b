package endpoint

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/executor/internal/process"
)

// Address is the first of the given one, a variable's and the maker's own.
func Address(given string, env process.Environment, variable, own string) (*url.URL, error) {
	address, source := given, "--base-url"
	if given == "" {
		address, source = cmp.Or(strings.TrimSpace(env.Get(variable)), own), variable
	}
	if err := config.CheckBaseURL(address); err != nil {
		return nil, fault.Errorf("%s %w", source, err)
	}
	return url.Parse(address)
}
