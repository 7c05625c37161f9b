package mcp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// flow is one conversation with a fresh server. In its arguments, $repository is the folder of
// a repository with the two commits, and $run_id the id that the latest start returned.
type flow struct {
	Repository struct{ Base, Head testkit.Files }
	Calls      []struct {
		Tool      string
		Arguments json.RawMessage
		// Expect matches objects by subset, and lists element by element.
		Expect   any
		Contains []string
		Lacks    []string
		Refused  []string
	}
}

func TestFlows(t *testing.T) {
	names, _ := filepath.Glob("testdata/flows/*.json")
	if len(names) == 0 {
		t.Fatal("no flows")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			var f flow
			data, _ := os.ReadFile(name)
			if err := json.Unmarshal(data, &f); err != nil {
				t.Fatal(err)
			}
			f.play(t)
		})
	}
}

func (f flow) play(t *testing.T) {
	folder := filepath.ToSlash(testkit.NewRepo(t, f.Repository.Base, f.Repository.Head).Dir)
	server := testkit.Serve(t, "test", testkit.Env(t))
	var session struct {
		RunID string `json:"run_id"`
	}
	for i, call := range f.Calls {
		result := server.Call(call.Tool, strings.NewReplacer("$repository", folder, "$run_id", session.RunID).Replace(string(call.Arguments)))
		text := result.Text()
		if result.IsError != (call.Refused != nil) {
			t.Fatalf("call %d (%s): isError is %v: %s", i, call.Tool, result.IsError, text)
		}
		for _, want := range append(call.Contains, call.Refused...) {
			if !strings.Contains(text, want) {
				t.Errorf("call %d (%s): no %q in %s", i, call.Tool, want, text)
			}
		}
		for _, unwanted := range call.Lacks {
			if strings.Contains(text, unwanted) {
				t.Errorf("call %d (%s): %q in %s", i, call.Tool, unwanted, text)
			}
		}
		var got any
		if result.StructuredContent != nil {
			var copied any
			_ = json.Unmarshal([]byte(text), &copied)
			_ = json.Unmarshal(result.StructuredContent, &got)
			if !reflect.DeepEqual(got, copied) || len(text) > page.MaxBytes {
				t.Errorf("call %d (%s): the text, of %d bytes, is too long or no copy of the result", i, call.Tool, len(text))
			}
			_ = json.Unmarshal(result.StructuredContent, &session)
		}
		if call.Expect != nil && !matches(call.Expect, got) {
			t.Errorf("call %d (%s): want %v in %s", i, call.Tool, call.Expect, text)
		}
	}
}

func matches(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && matches(value, object[key])
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i, value := range want {
			ok = ok && matches(value, list[i])
		}
		return ok
	default:
		return reflect.DeepEqual(want, got)
	}
}
