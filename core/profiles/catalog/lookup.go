package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/parallel"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/wasm"
)

// fileOf says which whole file a ref is for.
func fileOf(ref string) (version, bool) {
	if path, isTree := strings.CutPrefix(ref, "tree:"); isTree {
		return version{report.Head, path}, true
	}
	if path, isTree := strings.CutPrefix(ref, "base-tree:"); isTree {
		return version{report.Base, path}, true
	}
	location, isFile := evidence.ParseSourceRef(ref)
	return version{location.Side, location.Path}, isFile && location.StartLine == 0
}

// request fills in a batch's texts, settings and answers.
func (c *check) request(ctx context.Context, b batch) (sdk.Request, error) {
	request := sdk.Request{Op: sdk.OpCheck, Profiles: b.profiles, Rules: listed(b.rules), Files: slices.Clone(b.files), Settings: map[string]json.RawMessage{}}
	for _, id := range b.profiles {
		if settings := c.Settings[id]; settings != nil {
			request.Settings[id] = settings
		}
	}
	var size atomic.Int64
	for i, file := range b.files {
		if b.wantsSource && hasSource(file) {
			request.Files[i].HeadText = b.texts[headOf(file)]
		}
		size.Add(int64(len(request.Files[i].HeadText)))
		for _, hunk := range file.Hunks {
			size.Add(int64(len(hunk.Text)))
		}
	}
	request.Lookups = make([]sdk.Answer, len(b.refs))
	err := parallel.Each(wasm.Parallel(), b.refs, func(i int, ref string) (err error) {
		if answer := &request.Lookups[i]; size.Load() <= largestRequest {
			*answer, err = c.answer(ctx, b, ref)
			answer.Ref = ref
			size.Add(int64(len(answer.Text) + len(answer.Tree) + 200*len(answer.Places)))
		}
		return err
	})
	if err != nil || size.Load() <= largestRequest {
		return request, err
	}
	return request, errTooLarge
}

func (c *check) answer(ctx context.Context, b batch, ref string) (sdk.Answer, error) {
	v, isFile := fileOf(ref)
	switch text, isServed := b.texts[v]; {
	case !isFile:
		return c.shared(ctx, ref)
	case !isServed:
		return sdk.Answer{Error: "there is no such file, or its text is not served"}, nil
	case strings.HasPrefix(ref, "tree:"), strings.HasPrefix(ref, "base-tree:"):
		return parsed(language.ForText(v.path, text).Name, v.path, text), nil
	default:
		return sdk.Answer{Text: text}, nil
	}
}

// markers finds what stands for a secret, and what the gate made of a marker in the file itself.
var markers = lazy.Regexp(`\[[mM]asked(:[a-z0-9-]*)?\]`)

func parsed(language, path, text string) sdk.Answer {
	code := text
	if mask.In(text) { // The parser gets a name of the same length, which fits wherever a value does.
		code = markers().ReplaceAllStringFunc(text, func(marker string) string { return strings.Repeat("x", len(marker)) })
	}
	tree, err := syntax.Compact(language, path, code)
	if err != nil {
		return sdk.Answer{Error: err.Error()}
	}
	return sdk.Answer{Text: text, Tree: tree}
}

// shared answers a ref once for all of a module's calls.
func (c *check) shared(ctx context.Context, ref string) (sdk.Answer, error) {
	c.mu.Lock()
	answer := c.answers[ref]
	if answer == nil && len(c.answers) < mostLookups {
		answer = sync.OnceValues(func() (sdk.Answer, error) { return lookUp(ctx, c.Source, ref) })
		c.answers[ref] = answer
	}
	c.mu.Unlock()
	if answer == nil {
		return sdk.Answer{}, c.module.blame(ctx, sdk.OpCheck, fmt.Errorf("asked for more than %d look-ups", mostLookups))
	}
	return answer()
}

func lookUp(ctx context.Context, source Source, ref string) (sdk.Answer, error) {
	if rest, isCode := strings.CutPrefix(ref, "parse:"); isCode {
		language, code, _ := strings.Cut(rest, ":")
		return parsed(language, "", code), nil
	}
	answer, err := source.Lookup(ctx, ref)
	if errors.Is(err, fault.ErrBad) {
		return sdk.Answer{Error: err.Error()}, nil
	}
	return answer, err
}
