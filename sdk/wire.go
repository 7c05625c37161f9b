package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

// texts lists the fields that, from ABI 2 on, follow the request's JSON as they are.
// A guest takes far longer to read them as JSON than to check them.
func (r *Request) texts() (texts []*string) {
	for i := range r.Files {
		texts = append(texts, &r.Files[i].HeadText)
		for h := range r.Files[i].Hunks {
			texts = append(texts, &r.Files[i].Hunks[h].Text)
		}
	}
	for i := range r.Lookups {
		texts = append(texts, &r.Lookups[i].Text, &r.Lookups[i].Tree)
	}
	return texts
}

// Encode returns the request as a module of its ABI reads it.
func (r Request) Encode() ([]byte, error) {
	var tail []string
	size := 0
	if r.ABI >= 2 && r.Op == OpCheck {
		r.Files, r.Lookups = slices.Clone(r.Files), slices.Clone(r.Lookups)
		for i := range r.Files {
			r.Files[i].Hunks = slices.Clone(r.Files[i].Hunks)
		}
		for _, text := range r.texts() {
			tail, r.Sizes, size, *text = append(tail, *text), append(r.Sizes, len(*text)), size+len(*text), ""
		}
	}
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	body.Grow(size)
	for _, text := range tail {
		body.WriteString(text)
	}
	return body.Bytes(), err
}

// ReadRequest reads what Encode wrote.
func ReadRequest(in io.Reader) (r Request, err error) {
	decoder := json.NewDecoder(in)
	if err := decoder.Decode(&r); err != nil || r.Sizes == nil {
		return r, err
	}
	texts, size := r.texts(), len("\n")
	if len(texts) != len(r.Sizes) || slices.ContainsFunc(r.Sizes, func(size int) bool { return size < 0 }) {
		return r, errors.New("its sizes are not those of its texts")
	}
	for _, n := range r.Sizes {
		size += n
	}
	var tail strings.Builder
	tail.Grow(size)
	if _, err := io.CopyN(&tail, io.MultiReader(decoder.Buffered(), in), int64(size)); err != nil {
		return r, err
	}
	rest := tail.String()[len("\n"):]
	for i, text := range texts {
		*text, rest = rest[:r.Sizes[i]], rest[r.Sizes[i]:]
	}
	r.Sizes = nil
	return r, nil
}
