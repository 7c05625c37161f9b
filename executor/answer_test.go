package executor

import (
	"strings"
	"testing"
)

func TestAnAnswerIsJSONAndNothingElse(t *testing.T) {
	for text, valid := range map[string]bool{
		"{}": true, "```json\n{}\n```\n": true, " ```\r\n{}\r\n```": true,
		"": false, "Here it is: {}": false, "{} Done.": false, "```json\n{": false, `{"verdict":1}`: false, "null": false,
	} {
		if err := decode([]byte(text), new(synthesisAnswer)); (err == nil) != valid {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestARetryStaysWithinThePromptLimit(t *testing.T) {
	answer := []byte(strings.Repeat("a", 500_000))
	for _, size := range []int{100, 900_000, maxPromptBytes} {
		prompt := withFaults(strings.Repeat("p", size), answer, strings.Repeat("fault ", 100_000))
		if len(prompt) > maxPromptBytes || strings.Contains(prompt, "fault ") != (size < maxPromptBytes) || strings.Contains(prompt, "aaaa") != (size == 100) {
			t.Errorf("a prompt of %d bytes grew to %d", size, len(prompt))
		}
	}
}
