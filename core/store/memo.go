package store

import "sync"

// Memo decodes records that are read far more often than written. It knows each by its bytes, so none is stale.
// It is safe for concurrent use.
type Memo[T any] struct {
	mu    sync.Mutex
	known map[string]*T
	bytes int
}

// Get is GetJSON for a value that is shared, and must not be changed.
func (m *Memo[T]) Get(tx *Tx, key string) (*T, error) {
	const mostBytes = 64 << 20
	data, err := tx.Get(key)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if value := m.known[string(data)]; value != nil {
		return value, nil
	}
	value, err := decode[T](key, data)
	if err != nil {
		return nil, err
	}
	if m.bytes += len(data); m.known == nil || m.bytes > mostBytes {
		m.known, m.bytes = map[string]*T{}, len(data)
	}
	m.known[string(data)] = &value
	return &value, nil
}
