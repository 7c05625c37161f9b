package team

import (
	"context"
	"errors"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// An answer is stored by its key. An empty record, by time and key, tells when it expires.
const (
	answerPrefix = "team/answer/"
	savedPrefix  = "team/saved/"
)

// CheckpointRequest names a model's job.
type CheckpointRequest struct {
	testhistory.Scope
	Key    string `json:"key" doc:"The digest of all that the answer depends on."`
	Branch string `json:"branch,omitempty" doc:"A contributor's answers serve only its own token, on this branch."`
}

// Checkpoint is a job's accepted answer, or "".
type Checkpoint struct {
	Answer string `json:"answer"`
}

// CheckpointUpload is a job with its answer.
type CheckpointUpload struct {
	CheckpointRequest
	Checkpoint
}

// shelves gives the name of a trusted answer, and of the caller's own. For a writer they are the same.
func (r *records) shelves(request CheckpointRequest) (trusted, own string) {
	if trusted = digest.Bytes(request.Key); r.db.isTrusted() {
		return trusted, trusted
	}
	return trusted, "own/" + digest.JSON([]string{request.Key, r.db.caller.ID, request.Branch})
}

func (r *records) putCheckpoint(ctx context.Context, upload CheckpointUpload) (none struct{}, err error) {
	if upload.Key == "" || upload.Answer == "" {
		return none, fault.Errorf("a checkpoint needs a key and an answer")
	}
	_, name := r.shelves(upload.CheckpointRequest)
	keys := r.db.keys()
	r.db.subject = upload.Key
	return none, r.db.update(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.Set(keys.Key(answerPrefix+name), []byte(upload.Answer)), tx.Set(keys.Key(savedPrefix+stamp(time.Now())+name), nil))
	})
}

func (r *records) getCheckpoint(ctx context.Context, request CheckpointRequest) (found Checkpoint, err error) {
	trusted, own := r.shelves(request)
	err = r.db.View(ctx, func(tx *store.Tx) error {
		for _, name := range []string{trusted, own} {
			if answer, err := tx.Get(r.db.keys().Key(answerPrefix + name)); !errors.Is(err, store.ErrNotFound) {
				found.Answer = string(answer)
				return err
			}
		}
		return nil
	})
	return found, err
}

// Checkpoints are the server's for one review. They never fail it, and a nil one holds nothing.
type Checkpoints struct {
	Client          *Client
	Project, Branch string
}

func (c *Checkpoints) request(key string) CheckpointRequest {
	return CheckpointRequest{testhistory.Scope{Project: c.Project}, key, c.Branch}
}

// Load returns the answer under key.
func (c *Checkpoints) Load(ctx context.Context, key string) (answer []byte, found bool) {
	if c == nil {
		return nil, false
	}
	saved, err := GetCheckpoint.Call(ctx, c.Client, c.request(key))
	return []byte(saved.Answer), err == nil && saved.Answer != ""
}

// Save offers an answer to the team.
func (c *Checkpoints) Save(ctx context.Context, key, answer string) {
	if c != nil {
		c.Client.Offer(ctx, PutCheckpoint, &CheckpointUpload{c.request(key), Checkpoint{answer}})
	}
}
