package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/wasm"
)

// ModuleError says that a module broke a limit or the ABI. It is never a pass, and no fault of a report or a change.
type ModuleError struct {
	// Module is "built-in", or the ids of the module's profiles.
	Module string
	SHA256 string
	// Problem follows the module's name in a sentence. It is text alone, so that it never reads as bad input.
	Problem string
	// Said is the error that the module itself returned, if that is the problem.
	Said string
}

func (e *ModuleError) Error() string {
	return fmt.Sprintf("module %s (sha256 %.12s) %s", e.Module, e.SHA256, e.Problem)
}

// module is one .wasm file in its sandbox.
type module struct {
	sha256 string
	// abi is 0 for a ruleset, which has rules in place of code.
	abi      int
	rules    []report.Rule
	builtIn  bool
	profiles []Profile
	sandbox  *wasm.Module
}

func (m *module) setProfiles(descriptions []sdk.Description) error {
	for _, description := range descriptions {
		paths, err := glob.Compile(description.Paths)
		if err != nil {
			return err
		}
		m.profiles = append(m.profiles, Profile{description, m.sha256, m.builtIn, paths, m})
	}
	return nil
}

// reply has the keys of every operation's, so that a guest can answer them all with one type.
type reply struct {
	ABI         int              `json:"abi,omitempty"`
	Profiles    []description    `json:"profiles,omitempty"`
	Diagnostics []sdk.Diagnostic `json:"diagnostics,omitempty"`
	Signals     []report.Signal  `json:"signals,omitempty"`
	later
}

// later has the keys that came with ABI 2.
type later struct {
	Lookups []string `json:"lookups,omitempty"`
	Again   []string `json:"again,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// call sends a request and reads its reply.
func (m *module) call(ctx context.Context, request sdk.Request) (reply, error) {
	request.ABI = m.abi
	body, err := request.Encode()
	if err != nil {
		return reply{}, err
	}
	output, err := m.sandbox.Call(ctx, body)
	if err != nil {
		return reply{}, err
	}
	return decodeReply(output, request.Op, m.abi)
}

// decodeReply takes a list that is absent or null for an empty one, unless the reply answers another operation.
func decodeReply(output []byte, op sdk.Op, abi int) (r reply, err error) {
	if len(bytes.TrimSpace(output)) == 0 {
		return r, errors.New("wrote no reply")
	}
	if err := schema.Decode(output, &r); err != nil {
		return r, fmt.Errorf("wrote a bad reply, starting %.40q: %w", output, err)
	}
	if max(abi, r.ABI) < 2 && (r.Error != "" || len(r.Lookups)+len(r.Again) > 0) {
		return r, errors.New(`wrote an unknown key: error, lookups and again need "abi": 2 in the module's description`)
	}
	answers := map[sdk.Op]bool{sdk.OpDescribe: r.Profiles != nil, sdk.OpValidate: r.Diagnostics != nil, sdk.OpCheck: r.Signals != nil}
	if !answers[op] && len(r.Profiles)+len(r.Diagnostics)+len(r.Signals) > 0 || op != sdk.OpCheck && len(r.Lookups) > 0 {
		return r, fmt.Errorf("answered another operation, starting %.40q", output)
	}
	return r, nil
}

// listed makes a nil list an empty one, which a request spells out, so that a guest can loop over it unchecked.
func listed[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// blame names the module in err, unless the caller gave up.
func (m *module) blame(ctx context.Context, op sdk.Op, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	name := "built-in"
	if !m.builtIn {
		name = plaintext.Join(", ", m.profiles, func(p Profile) string { return p.ID })
	}
	own, _ := errors.AsType[said](err)
	return &ModuleError{name, m.sha256, fmt.Sprintf("failed to %s: it %s", op, shorten(err.Error())), shorten(string(own))}
}

// said is an error that a module returned.
type said string

func (s said) Error() string { return "said: " + string(s) }

// shorten bounds text that a module wrote.
func shorten(text string) string { return plaintext.Clip(strings.TrimSpace(text), 1000) }
