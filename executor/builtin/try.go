package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/install/doctor"
	"github.com/qa-orch/qa-orch/executor"
)

// try gives each of the choice's models one tiny job, and says what came of it.
func (c Choice) try(ctx context.Context, runner executor.Executor) (string, error) {
	var tried []executor.Model
	var results []string
	for _, stage := range slices.Sorted(maps.Keys(c.Models)) {
		model, started := c.Models[stage], time.Now()
		if model.Price = nil; slices.Contains(tried, model) {
			continue
		}
		name := c.Name + " with " + cmp.Or(model.Name, "its default model")
		if err := executor.Probe(ctx, runner, model); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		tried, results = append(tried, model), append(results, fmt.Sprintf("%s answered in %.1fs", name, time.Since(started).Seconds()))
	}
	return strings.Join(results, "\n"), nil
}

// Check starts the policy's executor as a review would. It calls a model only where try is set.
func Check(ctx context.Context, policy config.Policy, try bool) (string, error) {
	choice, err := Choose(policy, Options{})
	if err != nil {
		return "", err
	}
	if choice.Name == "" && !try {
		found := slices.DeleteFunc([]string{"codex", "claude"}, func(name string) bool { _, err := exec.LookPath(name); return err != nil })
		return "none saved, so 'review' runs only rule checks; choose one with 'qa-orch setup' (on PATH: " +
			cmp.Or(strings.Join(found, ", "), "neither codex nor claude") + ")", nil
	}
	runner, err := choice.Open()
	if err == nil {
		_, err = runner.Identify(ctx)
	}
	if err != nil || !try {
		return choice.Name + " is set up; 'qa-orch doctor --try' calls its model", err
	}
	return choice.try(ctx, runner)
}

// DoctorCheck is Check for the policy at a path.
func DoctorCheck(policyPath string, try bool) doctor.Check {
	return doctor.Check{Name: "executor", Run: func(ctx context.Context) (string, error) {
		policy, err := config.LoadPolicy(policyPath)
		if err != nil {
			return "", errors.New("cannot tell which one is saved; fix the policy first")
		}
		return Check(ctx, policy, try)
	}}
}
