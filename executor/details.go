package executor

import (
	"encoding/json"
	"strings"

	"github.com/qa-orch/qa-orch/core/schema"
)

// plainDetails undoes what [schema.Strict] asks of a model: JSON in a string, and null or nothing for what is absent.
func plainDetails(details json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(details, &text) == nil {
		if strings.TrimSpace(text) == "" {
			return nil
		}
		if json.Valid([]byte(text)) {
			details = []byte(text)
		}
	}
	return schema.WithoutNulls(details)
}
