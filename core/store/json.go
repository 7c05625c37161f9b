package store

import (
	"fmt"

	json "github.com/go-json-experiment/json/v1" // The behaviour of encoding/json, with faster decoding.
)

// GetJSON decodes the value of key. A missing key is ErrNotFound.
func GetJSON[T any](tx *Tx, key string) (T, error) {
	data, err := tx.Get(key)
	if err != nil {
		return *new(T), err
	}
	return decode[T](key, data)
}

func decode[T any](key string, data []byte) (value T, err error) {
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("the stored record %q is damaged: %w", key, err)
	}
	return value, nil
}

// PutJSON stores value as JSON under key.
func PutJSON(tx *Tx, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return tx.Set(key, data)
}
