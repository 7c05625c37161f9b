package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/wasm"
)

// schemaSteps bounds the work of one use. A schema runs outside the sandbox,
// and a few lines of references that fan out can take exponential time.
const schemaSteps = 300_000

// moduleSchema is a profile's details_schema or settings_schema, compiled for one use.
type moduleSchema struct {
	schema *jsonschema.Schema
	steps  int
	start  time.Time
}

func compileSchema(text json.RawMessage) (d *moduleSchema, err error) {
	defer recoverAs(&err, "cannot be compiled")
	const url = "profile:///schema"
	d = &moduleSchema{start: time.Now()}
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to %s; a schema may refer only to its own parts", url)
	}
	compiler.RegisterExtension("steps", nil, d)
	if err := compiler.AddResource(url, bytes.NewReader(text)); err != nil {
		return nil, err
	}
	if d.schema, err = compiler.Compile(url); err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	return d, nil
}

// Compile makes d a keyword of every subschema, so that Validate counts each one that is visited.
func (d *moduleSchema) Compile(jsonschema.CompilerContext, map[string]any) (jsonschema.ExtSchema, error) {
	return d, nil
}

// Validate ends a validation that has gone on too long.
func (d *moduleSchema) Validate(jsonschema.ValidationContext, any) error {
	if d.steps++; d.steps > schemaSteps || time.Since(d.start) > wasm.TimeLimit {
		panic("it takes too long")
	}
	return nil
}

// check says what is wrong with the value at pointer. An absent one counts as {}.
func (d *moduleSchema) check(pointer string, text json.RawMessage, advice string) (diagnostics []sdk.Diagnostic, err error) {
	defer recoverAs(&err, "has a schema that cannot be evaluated")
	var value any
	if len(text) > 0 {
		if err := json.Unmarshal(text, &value); err != nil {
			diagnostics = append(diagnostics, sdk.Errorf(pointer, "%v", err))
			return diagnostics, nil
		}
	}
	if value == nil {
		value = map[string]any{}
	}
	err = d.schema.Validate(value)
	invalid, isInvalid := errors.AsType[*jsonschema.ValidationError](err)
	if !isInvalid {
		return nil, err
	}
	for _, leaf := range leaves(invalid) {
		diagnostics = append(diagnostics, sdk.Errorf(pointer+leaf.InstanceLocation, "%s; %s", shorten(leaf.Message), advice))
	}
	slices.SortFunc(diagnostics, func(a, b sdk.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(diagnostics), nil
}

func leaves(e *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(e.Causes) == 0 {
		return []*jsonschema.ValidationError{e}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range e.Causes {
		all = append(all, leaves(cause)...)
	}
	return all
}

func recoverAs(err *error, problem string) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%s: %v", problem, cause)
	}
}
