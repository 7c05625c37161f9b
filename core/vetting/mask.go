package vetting

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// masked returns a copy of what a reviewer wrote, with its secrets masked. All such text passes through here:
// a host that reads the working tree itself may well repeat a secret, with its name or without.
func masked[T any](ctx context.Context, v *Vetting, value T) (clean T) {
	if v.IsStored {
		return value
	}
	echoes := sync.OnceValue(func() secret.Echoes { return v.Echoes(ctx) })
	var out bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewBuffer(page.Marshal(value)), jsontext.AllowInvalidUTF8(true))
	encoder := jsontext.NewEncoder(&out, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() == '"' {
			switch text := token.String(); {
			case text != "" && isProse(decoder):
				token = jsontext.String(echoes().MaskProse(text))
			case strings.HasPrefix(text, searchRef):
				token = jsontext.String(secret.Mask(echoes().Mask(text)))
			default:
				token = jsontext.String(secret.Mask(text))
			}
		}
		_ = encoder.WriteToken(token) // A fault shows below, as JSON that is cut short.
	}
	if err := json.Unmarshal(out.Bytes(), &clean); err != nil {
		panic(err)
	}
	return clean
}

// Text masks prose that is no part of a report.
func (v *Vetting) Text(ctx context.Context, text string) string { return masked(ctx, v, text) }

// HoldsSecret says whether a model's answer, as it came, has anything that must not be stored.
func (v *Vetting) HoldsSecret(ctx context.Context, answer []byte) bool {
	var value any
	if json.Unmarshal(answer, &value) != nil {
		value = string(answer)
	}
	return v.Echoes(ctx).AreIn(string(answer)) || !reflect.DeepEqual(value, masked(ctx, v, value))
}

// searchRef starts the one citation that may hold any text.
const searchRef = "search:"

// checkedFields are held against git or a list of choices, and must stay as they are.
var checkedFields = strings.Fields(`path quote fix side reviewed_changed_paths evidence_ref evidence_refs criterion_ref profile candidate_id
	confidence change_origin verdict severity status outcome review_rules_sha256 context_sha256 candidate_sha256 reviewed_diff_hunk_indexes`)

// isProse says whether the string that was just read is free text.
func isProse(decoder *jsontext.Decoder) bool {
	fields := slices.Collect(decoder.StackPointer().Tokens())
	if i := slices.Index(fields, "details"); i >= 0 && i < len(fields)-1 {
		return true
	}
	kind, length := decoder.StackIndex(decoder.StackDepth())
	isName := kind == '{' && length%2 == 1
	return !isName && !slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(checkedFields, field) })
}

// Echoes knows the secrets of the change, and of the other files that have been cited.
func (v *Vetting) Echoes(ctx context.Context) secret.Echoes {
	if v.IsStored || v.material == nil {
		return secret.Echoes{}
	}
	change, err := v.material.Change(ctx)
	if err != nil { // A review with no repository, or whose repository is gone, can still be ended.
		return secret.Echoes{}
	}
	for _, record := range v.Records {
		side, _, _ := strings.Cut(record.Ref, ":")
		if _, isChanged := change.File(record.Path); record.Kind != evidence.SourceRecord || isChanged || v.cited[side+record.Path] != nil {
			continue
		}
		if source, err := change.Read(ctx, report.Side(side), record.Path); err == nil {
			v.cited[side+record.Path] = append([]string{}, source.Secrets()...)
		}
	}
	echoes, err := change.EchoesWith(ctx, slices.Concat(slices.Collect(maps.Values(v.cited))...))
	v.Err = cmp.Or(v.Err, err)
	return echoes
}
