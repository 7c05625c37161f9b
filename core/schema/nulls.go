package schema

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
)

// WithoutNulls drops the null members of every object in a free-form value, where they mean absent as everywhere else.
// Text that is not JSON is returned as it is.
func WithoutNulls(value json.RawMessage) json.RawMessage {
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewBuffer(value)), jsontext.NewEncoder(&out)
	for out.Len() == 0 || decoder.StackDepth() > 0 {
		token, err := decoder.ReadToken()
		if err != nil {
			return value
		}
		token = token.Clone()
		if within, read := decoder.StackIndex(decoder.StackDepth()); within == '{' && read%2 == 1 && decoder.PeekKind() == 'n' {
			err = decoder.SkipValue()
		} else {
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return value
		}
	}
	return bytes.TrimSpace(out.Bytes())
}
