package vetting

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// masked returns a copy of value with the secrets in all its strings masked.
// A host that reads the working tree itself may well repeat one.
func masked[T any](value T) (clean T) {
	var out bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewBuffer(page.Marshal(value)), jsontext.AllowInvalidUTF8(true))
	encoder := jsontext.NewEncoder(&out, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() == '"' {
			token = jsontext.String(secret.Mask(token.String()))
		}
		_ = encoder.WriteToken(token) // A fault shows below, as JSON that is cut short.
	}
	if err := json.Unmarshal(out.Bytes(), &clean); err != nil {
		panic(err)
	}
	return clean
}
