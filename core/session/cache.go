package session

import (
	"cmp"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/core/material"
)

// materialCache keeps the materials of recent sessions, which saves running git on each call.
type materialCache struct {
	mu     sync.Mutex
	recent []cachedMaterial // The latest is last.
}

type cachedMaterial struct {
	runID    string
	material *material.Material
}

// cachedFiles bounds the cache's memory. Each session counts as its files, and as a hundred more for its neighbours.
const cachedFiles = 8000

func (c *materialCache) take(runID string) *material.Material {
	i := slices.IndexFunc(c.recent, func(e cachedMaterial) bool { return e.runID == runID })
	if i < 0 {
		return nil
	}
	m := c.recent[i].material
	c.recent = slices.Delete(c.recent, i, i+1)
	return m
}

// get returns the session's material. Where there is none, it keeps and returns fresh, which may be nil.
func (c *materialCache) get(runID string, fresh *material.Material) *material.Material {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := cmp.Or(c.take(runID), fresh)
	if m == nil {
		return nil
	}
	room := cachedFiles - len(m.Files)
	for i, e := range slices.Backward(c.recent) {
		if room -= len(e.material.Files) + 100; room < 0 {
			c.recent = slices.Delete(c.recent, 0, i+1)
			break
		}
	}
	c.recent = append(c.recent, cachedMaterial{runID, m})
	return m
}

func (c *materialCache) forget(runID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.take(runID)
}
