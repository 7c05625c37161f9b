package vetting

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// masked returns a copy of value with the secrets in all its strings masked.
// A host that reads the working tree itself may well repeat one.
func masked[T any](value T) T { return withStrings(value, secret.Mask) }

func withStrings[T any](value T, rewrite func(string) string) (clean T) {
	var out bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewBuffer(page.Marshal(value)), jsontext.AllowInvalidUTF8(true))
	encoder := jsontext.NewEncoder(&out, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() == '"' {
			token = jsontext.String(rewrite(token.String()))
		}
		_ = encoder.WriteToken(token) // A fault shows below, as JSON that is cut short.
	}
	if err := json.Unmarshal(out.Bytes(), &clean); err != nil {
		panic(err)
	}
	return clean
}

// noteEchoes remembers the lines that were quoted with their secrets, which prose may then repeat without their names.
func (v *Vetting) noteEchoes(ctx context.Context, sent string, at report.Location) {
	if secret.IsMasked(sent) || !secret.IsMasked(at.Quote) {
		return
	}
	source, err := v.change.Read(ctx, at.Side, at.Path)
	for line := at.StartLine; err == nil && line <= max(at.StartLine, at.EndLine); line++ {
		v.echoes = append(v.echoes, func(text string) string { return source.MaskEchoes(line, text) })
	}
}

func (v *Vetting) hideEchoes(texts ...*string) {
	for _, hide := range v.echoes {
		for _, text := range texts {
			*text = hide(secret.MaskTokens(*text)) // A token keeps the marker of its kind.
		}
	}
}
