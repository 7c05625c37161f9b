package executor

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// maxAnswerBytes is far above any sound answer with its reasoning, and bounds the work of refusing one.
const maxAnswerBytes = 1 << 20

// decode reads the JSON object in what a model said.
func decode(answer []byte, into any) error {
	if len(answer) > maxAnswerBytes {
		return fault.Errorf("it has %d bytes, which is too long; keep to what matters most", len(answer))
	}
	return schema.DecodeAnswer(answer, into)
}

// citations holds an answer's refs to what its prompt showed.
type citations struct {
	shown  func(ref string) bool
	faults fault.List
}

func (c *citations) allows(at, ref string) bool {
	if !c.shown(ref) {
		c.faults.Add(at, "%.200q is not in the evidence that you were given; cite only what it holds", ref)
		return false
	}
	return true
}

// keep returns the refs that are allowed.
func (c *citations) keep(at string, refs []string) []string {
	return slices.DeleteFunc(slices.Clone(refs), func(ref string) bool { return !c.allows(at+"/evidence_refs", ref) })
}

// item splits a pointer into a list, such as /list/3/field/0, into 3 and "field".
func item(pointer, list string) (index int, field string, inList bool) {
	rest, inList := strings.CutPrefix(pointer, list+"/")
	number, rest, _ := strings.Cut(rest, "/")
	field, _, _ = strings.Cut(rest, "/")
	index, err := strconv.Atoi(number)
	return index, field, inList && err == nil
}
