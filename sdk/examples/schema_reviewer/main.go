// This program is schema_reviewer, a profile for Django. It shows what a check can ask for beyond one
// file's hunks: the whole change, syntax trees on both sides, the uses of a name, and settings.
package main

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func main() {
	sdk.Main(sdk.Profile{
		Description: sdk.Description{
			ID: "schema_reviewer", Version: "1.0.0", DisplayName: "Schema Reviewer",
			Focus:          "Django models and their migrations",
			Checklist:      "For each changed field, ask what its migration locks, and what becomes of the rows that exist.",
			Paths:          []string{"*.py"},
			SettingsSchema: []byte(`{"type": "object", "additionalProperties": false, "properties": {"migrations": {"type": "string"}}}`),
		},
		CheckFile:   checkFile,
		CheckChange: checkChange,
	})
}

var (
	nullBoolean = &report.Match{Pattern: "models.NullBooleanField()"}
	field       = &report.Match{Pattern: "$NAME = models.$TYPE($$$)", Inside: &report.Match{Pattern: "class $MODEL($$$): $$$"}}
)

func checkFile(call *sdk.Call, file report.File) (signals []report.Signal, err error) {
	matches, err := call.Find(file, nullBoolean)
	for _, found := range matches {
		signal := sdk.SignalAt(found.Node, "schema_reviewer/null-boolean", report.Warning, "Django 4 has no such field.")
		signal.Suggest(found.Fix("models.BooleanField(null=True)"))
		signals = append(signals, signal)
	}
	return signals, err
}

func checkChange(call *sdk.Call, files []report.File) (signals []report.Signal, err error) {
	settings := struct{ Migrations string }{"migrations"}
	if err := call.Settings(&settings); err != nil {
		return nil, err
	}
	for _, file := range files {
		if path.Base(file.Path) != "models.py" || file.Status == report.Deleted {
			continue
		}
		folder := path.Join(path.Dir(file.Path), settings.Migrations)
		isMigrated := slices.ContainsFunc(files, func(f report.File) bool { return f.Status == report.Added && path.Dir(f.Path) == folder })
		// The loop goes on after an error, so that one round asks for what all the files need.
		found, failure := checkModels(call, file, isMigrated)
		signals, err = append(signals, found...), errors.Join(err, failure)
	}
	return signals, err
}

func checkModels(call *sdk.Call, file report.File, isMigrated bool) (signals []report.Signal, err error) {
	before, after, err := fieldsOf(call, file)
	for _, f := range after {
		if !isMigrated && !slices.ContainsFunc(before, func(old match.Found) bool { return nameOf(old) == nameOf(f) && old.Text() == f.Text() }) {
			signals = append(signals, sdk.SignalAt(f.Node, "schema_reviewer/no-migration", report.Error, nameOf(f)+" changed, and no migration was added."))
		}
	}
	for _, old := range before {
		if slices.ContainsFunc(after, func(f match.Found) bool { return nameOf(f) == nameOf(old) }) {
			continue
		}
		uses, failure := call.Lookup("uses:" + old.Var("NAME"))
		if err = errors.Join(err, failure); len(uses.Places) > 0 {
			message := fmt.Sprintf("%s was removed, and %s:%d still uses the name.", nameOf(old), uses.Places[0].Path, uses.Places[0].Line)
			signal := sdk.SignalAt(old.Node, "schema_reviewer/still-used", report.Warning, message)
			signal.Side = report.Base
			signals = append(signals, signal)
		}
	}
	for i := range signals {
		signals[i].Path = file.Path
	}
	return signals, err
}

func fieldsOf(call *sdk.Call, file report.File) (before, after []match.Found, err error) {
	matcher, matcherErr := call.Matcher(field, "python")
	head, headErr := call.Tree(file.Path)
	text, baseErr := call.Base(file)
	if err := errors.Join(matcherErr, headErr, baseErr); err != nil {
		return nil, nil, err
	}
	base, err := call.Parse("python", text)
	if err != nil {
		return nil, nil, err
	}
	return matcher.Find(match.NewIndex(base)), matcher.Find(match.NewIndex(head)), nil
}

func nameOf(field match.Found) string { return field.Var("MODEL") + "." + field.Var("NAME") }
