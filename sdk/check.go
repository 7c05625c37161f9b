package sdk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// check answers for each file on its own, so that only those that wait for a look-up are sent again.
func (m Module) check(request Request) CheckReply {
	answers := make(map[string]Answer, len(request.Lookups))
	for _, answer := range request.Lookups {
		answers[answer.Ref] = answer
	}
	c := checking{Module: m, settings: request.Settings, reply: CheckReply{Signals: []report.Signal{}}}
	c.call = &Call{Rules: request.Rules, Resolve: func(ref string) (Answer, bool) {
		answer, found := answers[ref]
		return answer, found
	}}
	if slices.ContainsFunc(m, func(p Profile) bool { return p.CheckChange != nil }) {
		c.run(request.Files)
	} else {
		for i := range request.Files {
			c.run(request.Files[i : i+1])
		}
	}
	slices.Sort(c.call.pending)
	c.reply.Lookups = slices.DeleteFunc(slices.Compact(c.call.pending), func(ref string) bool { return ref == "" })
	if c.failures > 1 {
		c.reply.Error += fmt.Sprintf(" (and %d more)", c.failures-1)
	}
	return c.reply
}

type checking struct {
	Module
	settings map[string]json.RawMessage
	call     *Call
	reply    CheckReply
	failures int
}

// run checks files that are finished, or are sent again, together.
func (c *checking) run(files []report.File) {
	var signals []report.Signal
	var errs []error
	keep := func(path string, found []report.Signal, err error) {
		for _, signal := range found {
			signal.Path = cmp.Or(signal.Path, path)
			for i := range signal.Fix {
				signal.Fix[i].Path = cmp.Or(signal.Fix[i].Path, signal.Path)
			}
			signals = append(signals, signal)
		}
		if err != nil {
			errs = append(errs, err)
		}
	}
	asked := len(c.call.pending)
	served := slices.DeleteFunc(slices.Clone(files), func(file report.File) bool { return file.Language == Excluded })
	for _, profile := range c.Module {
		c.call.RawSettings = c.settings[profile.ID]
		for _, file := range served {
			if profile.Check != nil {
				keep(file.Path, profile.Check(file, c.call.Rules), nil)
			}
			if profile.CheckFile != nil {
				found, err := profile.CheckFile(c.call, file)
				keep(file.Path, found, err)
			}
		}
		if profile.CheckChange != nil {
			found, err := profile.CheckChange(c.call, files)
			keep("", found, err)
		}
	}
	if len(c.call.pending) > asked {
		for _, file := range files {
			c.reply.Again = append(c.reply.Again, file.Path)
		}
		return
	}
	c.reply.Signals, c.failures = append(c.reply.Signals, signals...), c.failures+len(errs)
	if len(errs) > 0 && c.reply.Error == "" {
		c.reply.Error = errs[0].Error()
	}
}
