package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/outfile"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

const maxPolicyBytes = 64 << 10

// The modes of a policy.
const (
	// HostDefault leaves the choice of model to the host or the executor.
	HostDefault = "host_default"
	// Configured names a model for each stage.
	Configured = "configured"
)

// Policy says which models review, and what runs them. It holds no credentials.
type Policy struct {
	Mode string `json:"mode" enum:"host_default,configured"`

	Executor string `json:"executor,omitempty" enum:"codex,claude,openai,anthropic,command"`
	BaseURL  string `json:"base_url,omitempty"`
	// Command is the program and arguments of the command executor.
	Command []string `json:"command,omitempty"`

	Provider           string `json:"provider,omitempty" enum:"openai,anthropic"`
	TriageModel        string `json:"triage_model,omitempty"`
	TriageReasoning    string `json:"triage_reasoning,omitempty"`
	PrimaryModel       string `json:"primary_model,omitempty"`
	PrimaryReasoning   string `json:"primary_reasoning,omitempty"`
	DeepModel          string `json:"deep_model,omitempty"`
	DeepReasoning      string `json:"deep_reasoning,omitempty"`
	SynthesisModel     string `json:"synthesis_model,omitempty"`
	SynthesisReasoning string `json:"synthesis_reasoning,omitempty"`

	// Prices are by a model's name.
	Prices map[string]Price `json:"prices,omitempty"`
}

// Stage points at one stage's model and reasoning level within a Policy.
type Stage struct {
	Name             string
	Model, Reasoning *string
}

// Stages lists the policy's stages in the order in which they run.
func (p *Policy) Stages() []Stage {
	return []Stage{
		{"triage", &p.TriageModel, &p.TriageReasoning},
		{"primary", &p.PrimaryModel, &p.PrimaryReasoning},
		{"deep", &p.DeepModel, &p.DeepReasoning},
		{"synthesis", &p.SynthesisModel, &p.SynthesisReasoning},
	}
}

// LoadPolicy reads the policy at path. With no such file, the mode is HostDefault.
func LoadPolicy(path string) (Policy, error) {
	data, err := plaintext.ReadFile(path, maxPolicyBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Policy{Mode: HostDefault}, nil
	}
	if err != nil {
		return Policy{}, err
	}
	policy, err := parsePolicy(data)
	if err != nil {
		return Policy{}, fault.Errorf("the model policy %s: %w\nFix the file, or write a new one with 'qa-orch setup'", path, err)
	}
	return policy, nil
}

// Save replaces the file at path, atomically. It refuses a policy that LoadPolicy would refuse.
func (p Policy) Save(path string) error {
	data, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	if _, err := parsePolicy(data); err != nil {
		return fault.Errorf("the model policy was not saved: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return outfile.Replace(path, bytes.NewReader(append(data, '\n')))
}

func parsePolicy(data []byte) (Policy, error) {
	var p Policy
	if err := schema.Decode(data, &p); err != nil {
		return p, err
	}
	var faults fault.List
	check := func(key, value string, required bool) {
		switch {
		case p.Mode == HostDefault && value != "":
			faults.Add("/"+key, `has no effect in this mode; remove it, or set mode to "configured"`)
		case p.Mode == Configured && value == "" && required:
			faults.Add("/"+key, `is missing; add it, or set mode to "host_default"`)
		default:
			if err := CheckName(value); err != nil {
				faults.Add("/"+key, "%v", err)
			}
		}
	}
	check("provider", p.Provider, true)
	for _, stage := range p.Stages() {
		check(stage.Name+"_model", *stage.Model, true)
		check(stage.Name+"_reasoning", *stage.Reasoning, false)
	}
	if err := CheckBaseURL(p.BaseURL); err != nil {
		faults.Add("/base_url", "%v", err)
	}
	for _, model := range slices.Sorted(maps.Keys(p.Prices)) {
		if rates := p.Prices[model].rates(); !isPrice(slices.Min(rates[:])) || !isPrice(slices.Max(rates[:])) {
			faults.Add("/prices", "that of %.60q is out of range; give dollars for a million tokens", model)
		}
	}
	if len(p.Command) > 0 && p.Executor != "command" {
		faults.Add("/command", `has no effect; remove it, or set executor to "command"`)
	}
	return p, faults.Err()
}

// CheckName refuses a model or a reasoning level that could not be one, or that is a key.
// There is no list of models, so any other name passes, as does none.
func CheckName(name string) error {
	switch {
	case strings.HasPrefix(name, "sk-"):
		return fault.Errorf("looks like an API key; give a name here, and keep the key in the environment")
	case strings.HasPrefix(name, "-") || strings.ContainsFunc(name, unicode.IsControl) || name != strings.TrimSpace(name):
		return fault.Errorf("%.60q is not a name; give it as the provider spells it", name)
	}
	return nil
}

// CheckBaseURL refuses an endpoint that is not a web address, or that could hold a credential. None passes.
func CheckBaseURL(text string) error {
	address, err := url.Parse(text)
	switch {
	case text == "":
		return nil
	case err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return fault.Errorf("is not a web address; give one such as http://localhost:11434/v1")
	case address.User != nil || !regexp.MustCompile(`^(api-version=[\w.-]+)?$`).MatchString(address.RawQuery):
		return fault.Errorf("holds a user name, or a query other than Azure's api-version; remove it, and keep the key in the environment")
	}
	return nil
}
