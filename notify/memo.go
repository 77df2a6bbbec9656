package notify

import (
	"crypto/sha256"
	"encoding/json"
	"sync"
	"time"
)

const (
	memoSize = 32
	memoLife = 20 * time.Second // so that an idle daemon holds nothing
)

// memo briefly remembers results, so that subscribers with the same wishes cost one
// query and one rendering. The zero value is ready for use.
type memo[V any] struct {
	mu      sync.Mutex
	results map[[sha256.Size]byte]func() (V, error)
}

// get returns the result of compute, which depends on nothing but the inputs.
// Callers with equal inputs share one call. An error is not remembered.
func (m *memo[V]) get(compute func() (V, error), inputs ...any) (value V, err error) {
	encoded, err := json.Marshal(inputs)
	if err != nil {
		return value, err
	}
	key := sha256.Sum256(encoded)
	forget := func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.results, key)
	}

	m.mu.Lock()
	result, known := m.results[key]
	if !known {
		if m.results == nil || len(m.results) == memoSize {
			m.results = map[[sha256.Size]byte]func() (V, error){}
		}
		result = sync.OnceValues(compute)
		m.results[key] = result
		time.AfterFunc(memoLife, forget)
	}
	m.mu.Unlock()

	if value, err = result(); err != nil {
		forget()
	}
	return value, err
}
