// Package digest computes the lowercase SHA-256 digests that bind a review to its evidence.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Bytes is the digest of data itself.
func Bytes[T string | []byte](data T) string {
	view, isBytes := any(data).([]byte)
	if !isBytes {
		view = unsafe.Slice(unsafe.StringData(string(data)), len(data)) // Hashing only reads it, so it needs no copy.
	}
	sum := sha256.Sum256(view)
	return hex.EncodeToString(sum[:])
}

// JSON is the digest of value's canonical JSON (RFC 8785).
// It panics on a value that has no JSON form, which is a mistake in the program.
func JSON(value any) string {
	data, err := json.Marshal(value)
	if err == nil {
		err = (*jsontext.Value)(&data).Canonicalize(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		panic(err)
	}
	return Bytes(data)
}
