package executor

import (
	"strings"
	"testing"
)

func TestARetryStaysWithinThePromptLimit(t *testing.T) {
	answer := []byte(strings.Repeat("a", 500_000))
	for _, size := range []int{100, 900_000, maxPromptBytes} {
		prompt := withFaults(strings.Repeat("p", size), answer, strings.Repeat("fault ", 100_000))
		if len(prompt) > maxPromptBytes || strings.Contains(prompt, "fault ") != (size < maxPromptBytes) || strings.Contains(prompt, "aaaa") != (size == 100) {
			t.Errorf("a prompt of %d bytes grew to %d", size, len(prompt))
		}
	}
}
