package review

import "time"

// Attempt is one fresh call to a model.
type Attempt struct {
	Profile string `json:"profile"`
	Stage   string `json:"stage" enum:"primary_review,deep_review,synthesis,proof"`
	// Slice is -1 for a job that spans the slices.
	Slice int `json:"slice"`
	// Round counts a job's rounds of look-ups, from 1.
	Round int `json:"round,omitempty"`
	// Attempt counts the calls for one round, from 1.
	Attempt int    `json:"attempt"`
	Outcome string `json:"outcome" enum:"completed,retryable_error,timeout,failed,cancelled"`
	Error   string `json:"error,omitempty"`

	StartedAt          time.Time `json:"started_at"`
	FinishedAt         time.Time `json:"finished_at"`
	QueueSeconds       float64   `json:"queue_seconds"`
	PreparationSeconds float64   `json:"preparation_seconds"`
	ModelSeconds       float64   `json:"model_seconds"`
	ValidationSeconds  float64   `json:"validation_seconds"`

	PromptBytes  int    `json:"prompt_bytes"`
	PromptSHA256 string `json:"prompt_sha256"`
	Usage
	// Cost is in dollars, where the user has set the model's price.
	Cost *float64 `json:"cost,omitempty"`
}

// Usage counts a call's tokens. An unknown count is null, never zero.
type Usage struct {
	InputTokens       *int64 `json:"input_tokens" schema:"optional"`
	CachedInputTokens *int64 `json:"cached_input_tokens" schema:"optional"`
	OutputTokens      *int64 `json:"output_tokens" schema:"optional"`
	// CacheWriteTokens are the part of the input that a provider charges more for, to cache it.
	CacheWriteTokens int64 `json:"cache_write_tokens,omitempty"`
}
