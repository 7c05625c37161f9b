package executor

import (
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// maxAnswerBytes is far above any sound answer with its reasoning, and bounds the work of refusing one.
const maxAnswerBytes = 1 << 20

// decode reads the JSON object in what a model said.
func decode(answer []byte, job Job, into any) error {
	if len(answer) > maxAnswerBytes {
		return fault.Errorf("it has %d bytes, which is too long; keep to what matters most", len(answer))
	}
	return schema.DecodeAnswer(answer, job.OutputSchema, into)
}
