package executor

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// An answer is stored in its project, under answerPrefix + KEY. Each use adds an empty value under
// usePrefix + TIME/SIZE/ + the answer's whole key, so that pruning, which spans projects, reads only keys.
const (
	answerPrefix = "checkpoint/answer/"
	usePrefix    = string(store.NoProject) + "checkpoint/use/"

	maxCheckpointBytes = 64 << 20
)

// checkpoints keeps accepted answers, so that no job is paid for twice.
type checkpoints struct {
	store    store.Store
	project  store.Project
	maxBytes int
	// shared is nil where no server is set.
	shared *team.Checkpoints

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

func useKey(answerKey string, size int) string {
	return fmt.Sprintf("%s%020d/%d/%s", usePrefix, time.Now().UnixNano(), size, answerKey)
}

// load returns the answer under key. One that is damaged or cannot be read is as good as none.
func (c *checkpoints) load(ctx context.Context, key string) (answer []byte, found bool) {
	var saved checkpoint
	at := c.project.Key(answerPrefix + key)
	err := c.store.View(ctx, func(tx *store.Tx) (err error) {
		if saved, err = store.GetJSON[checkpoint](tx, at); err != nil {
			at = store.NoProject.Key(answerPrefix + key) // Format 1 did not record an answer's project.
			saved, err = store.GetJSON[checkpoint](tx, at)
		}
		return err
	})
	if err != nil || saved.SHA256 != digest.Bytes(key+saved.Answer) {
		return c.shared.Load(ctx, key)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reused = append(c.reused, useKey(at, len(saved.Answer)))
	return []byte(saved.Answer), true
}

func (c *checkpoints) save(ctx context.Context, key string, answer []byte) error {
	at, text := c.project.Key(answerPrefix+key), strings.ToValidUTF8(string(answer), "\uFFFD")
	defer c.shared.Save(ctx, key, text)
	return c.store.Update(ctx, func(tx *store.Tx) error {
		return cmp.Or(tx.Set(useKey(at, len(text)), nil), store.PutJSON(tx, at, checkpoint{text, digest.Bytes(key + text)}))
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
			_, rest, _ := strings.Cut(use[len(usePrefix):], "/")
			digits, key, _ := strings.Cut(rest, "/")
			size, _ := strconv.Atoi(digits)
			if seen[key] {
				err = cmp.Or(err, tx.Delete(use))
			} else if total += size + keyBytes; total > c.maxBytes {
				err = cmp.Or(err, tx.Delete(use), tx.Delete(key))
			}
			seen[key] = true
		}
		return err
	})
}
