package executor

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// maxPromptBytes is the most that one prompt holds. Codex takes little more.
const maxPromptBytes = 1_000_000

//go:embed prompts
var promptFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(promptFiles, "prompts/*.tmpl"))
})

// fence is text that must not pass for instructions. Its tag is its own digest, which no text
// can contain, so nothing inside can close it; and equal text still makes an equal prompt.
type fence struct{ Name, Tag, Text string }

func newFence(name, text string) fence {
	if text == "" {
		return fence{}
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return fence{name, digest.Bytes(text)[:20], text}
}

// jsonLines writes each value as one line of JSON.
func jsonLines[T any](values ...T) string {
	return plaintext.Join("", values, func(value T) string { return string(page.Marshal(value)) + "\n" })
}

var buffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

// add appends a template to the job's prompt.
func (j *Job) add(name string, data any) error {
	text := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(text)
	text.Reset()
	text.WriteString(j.Prompt)
	if err := templates().ExecuteTemplate(text, name+".tmpl", data); err != nil {
		return err
	}
	if size := text.Len(); size > maxPromptBytes {
		return fmt.Errorf("a prompt would hold %d bytes, and the limit is %d; lower --slice-bytes", size, maxPromptBytes)
	}
	j.Prompt = text.String()
	return nil
}

// withFaults sends an answer back with its faults. It leaves out what would not fit.
func withFaults(prompt string, answer []byte, faults string) string {
	const maxFaultBytes = 20_000
	shown := newFence("faults", strings.ToValidUTF8(faults[:min(len(faults), maxFaultBytes)], ""))
	for _, echo := range []string{strings.ToValidUTF8(string(answer), ""), ""} {
		retry := Job{Prompt: prompt}
		if retry.add("retry", struct{ Answer, Faults fence }{newFence("first answer", echo), shown}) == nil {
			return retry.Prompt
		}
	}
	return prompt
}
