package executor

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// An answer is stored under answerPrefix + KEY. Each use adds an empty value under
// usePrefix + TIME/SIZE/KEY, so that pruning reads only keys.
const (
	answerPrefix = "checkpoint/v1/answer/"
	usePrefix    = "checkpoint/v1/use/"

	maxCheckpointBytes = 64 << 20
)

// checkpoints keeps accepted answers, so that no job is paid for twice.
type checkpoints struct {
	store    store.Store
	maxBytes int

	mu     sync.Mutex
	reused []string
}

type checkpoint struct {
	Answer string `json:"answer"`
	// SHA256 covers the key and the answer, and so shows damage to either.
	SHA256 string `json:"sha256"`
}

// checkpointKey covers all that an answer depends on.
func checkpointKey(job Job, moduleSHA256 string, identity Identity) string {
	return digest.JSON([]any{digest.Bytes(job.Prompt), string(job.OutputSchema), moduleSHA256, job.Model, identity})
}

func useKey(key string, size int) string {
	return fmt.Sprintf("%s%020d/%d/%s", usePrefix, time.Now().UnixNano(), size, key)
}

// load returns the answer under key. One that is damaged or cannot be read is as good as none.
func (c *checkpoints) load(ctx context.Context, key string) (answer []byte, found bool) {
	var saved checkpoint
	err := c.store.View(ctx, func(tx *store.Tx) (err error) {
		saved, err = store.GetJSON[checkpoint](tx, answerPrefix+key)
		return err
	})
	if err != nil || saved.SHA256 != digest.Bytes(key+saved.Answer) {
		return nil, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reused = append(c.reused, useKey(key, len(saved.Answer)))
	return []byte(saved.Answer), true
}

func (c *checkpoints) save(ctx context.Context, key string, answer []byte) error {
	text := strings.ToValidUTF8(string(answer), "\uFFFD")
	return c.store.Update(ctx, func(tx *store.Tx) error {
		if err := tx.Set(useKey(key, len(text)), nil); err != nil {
			return err
		}
		return store.PutJSON(tx, answerPrefix+key, checkpoint{text, digest.Bytes(key + text)})
	})
}

// prune records this review's reuses, and then drops the answers used longest ago until the rest fit.
func (c *checkpoints) prune(ctx context.Context) error {
	const keyBytes = 300 // What a checkpoint takes beside its answer.
	return c.store.Update(ctx, func(tx *store.Tx) (err error) {
		for _, use := range c.reused {
			err = cmp.Or(err, tx.Set(use, nil))
		}
		seen, total := map[string]bool{}, 0
		for use := range tx.Scan(store.Range{Prefix: usePrefix, Reverse: true}) {
			key := path.Base(use)
			size, _ := strconv.Atoi(path.Base(path.Dir(use)))
			if seen[key] {
				err = cmp.Or(err, tx.Delete(use))
			} else if total += size + keyBytes; total > c.maxBytes {
				err = cmp.Or(err, tx.Delete(use), tx.Delete(answerPrefix+key))
			}
			seen[key] = true
		}
		return err
	})
}
