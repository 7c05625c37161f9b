// This program is schema_reviewer, a profile for Django. It shows what a check can ask for beyond one
// file's hunks: the whole change, syntax trees on both sides, the uses of a name, and settings.
package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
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
	field       = &report.Match{
		Any:    []report.Match{{Pattern: "$NAME = models.$TYPE($$$)"}, {Pattern: "$NAME: $_ = models.$TYPE($$$)"}},
		Inside: &report.Match{Pattern: "class $MODEL($$$): $$$"},
		Not:    &report.Match{Inside: &report.Match{Kind: "function_definition"}},
	}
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

// An app's fields are compared as a whole, so that a model may move between its files.
type app struct{ before, after []modelField }

type modelField struct {
	match.Found
	path string
}

func checkChange(call *sdk.Call, files []report.File) (signals []report.Signal, err error) {
	settings := struct{ Migrations string }{"migrations"}
	if err := call.Settings(&settings); err != nil {
		return nil, err
	}
	apps := map[string]app{}
	for _, file := range files {
		if folder, _, isModels := strings.Cut("/"+strings.TrimSuffix(file.Path, ".py")+"/", "/models/"); isModels && file.Language != sdk.Excluded {
			// The loop goes on after an error, so that one round asks for what all the files need.
			before, after, failure := fieldsOf(call, file)
			apps[folder], err = app{append(apps[folder].before, before...), append(apps[folder].after, after...)}, errors.Join(err, failure)
		}
	}
	if err != nil {
		return nil, err
	}
	for folder, a := range apps {
		migrations := path.Join(".", folder, settings.Migrations)
		settles := func(f report.File) bool { // An app that goes with its migrations needs no new one.
			return path.Dir(f.Path) == migrations && (f.Status == report.Added || f.Status == report.Deleted && len(a.after) == 0)
		}
		if !slices.ContainsFunc(files, settles) {
			signals = append(signals, a.unmigrated()...)
		}
		found, failure := a.stillUsed(call)
		signals, err = append(signals, found...), errors.Join(err, failure)
	}
	return signals, err
}

func (a app) unmigrated() (signals []report.Signal) {
	for _, f := range a.after {
		if !slices.ContainsFunc(a.before, func(old modelField) bool { return old.name() == f.name() && old.Text() == f.Text() }) {
			signals = append(signals, f.signal(report.Head, "no-migration", report.Error, "changed, and no migration was added."))
		}
	}
	for _, old := range a.removed() {
		signals = append(signals, old.signal(report.Base, "no-migration", report.Error, "was removed, and no migration was added."))
	}
	return signals
}

func (a app) stillUsed(call *sdk.Call) (signals []report.Signal, err error) {
	for _, old := range a.removed() {
		uses, failure := call.Lookup("uses:" + old.Var("NAME"))
		if err = errors.Join(err, failure); len(uses.Places) > 0 {
			message := fmt.Sprintf("was removed, and %s:%d still uses the name.", uses.Places[0].Path, uses.Places[0].Line)
			signals = append(signals, old.signal(report.Base, "still-used", report.Warning, message))
		}
	}
	return signals, err
}

func (a app) removed() []modelField {
	return slices.DeleteFunc(slices.Clone(a.before), func(old modelField) bool {
		return slices.ContainsFunc(a.after, func(f modelField) bool { return f.name() == old.name() })
	})
}

func fieldsOf(call *sdk.Call, file report.File) (before, after []modelField, err error) {
	matcher, matcherErr := call.Matcher(field, "python")
	text, baseErr := call.Base(file)
	var head tree.Node
	if file.Status != report.Deleted {
		head, err = call.Tree(file.Path)
	}
	if err := errors.Join(matcherErr, baseErr, err); err != nil {
		return nil, nil, err
	}
	in := func(root tree.Node) (fields []modelField) {
		if root.Exists() {
			for _, found := range matcher.Find(match.NewIndex(root)) {
				fields = append(fields, modelField{found, file.Path})
			}
		}
		return fields
	}
	base, err := call.Parse("python", text)
	return in(base), in(head), err
}

func (f modelField) name() string { return f.Var("MODEL") + "." + f.Var("NAME") }

func (f modelField) signal(side report.Side, rule string, level report.Level, what string) report.Signal {
	signal := sdk.SignalAt(f.Node, "schema_reviewer/"+rule, level, f.name()+" "+what)
	signal.Path, signal.Side = f.path, side
	return signal
}
