package testhistory

import (
	"encoding/json"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// ci holds what a CI service says about a run. In ciServices, each field lists variables instead:
// the first that is set counts, and for the key all of them do.
type ci struct{ marker, commit, branch, baseBranch, environment, key string }

func ciServices() []ci {
	return []ci{
		{"GITHUB_ACTIONS GITHUB_SHA", "GITHUB_SHA", "GITHUB_HEAD_REF GITHUB_REF_NAME GITHUB_REF", "GITHUB_BASE_REF", "RUNNER_OS", "GITHUB_RUN_ID GITHUB_RUN_ATTEMPT"},
		{
			"GITLAB_CI CI_COMMIT_SHA", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA CI_COMMIT_SHA", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME CI_COMMIT_REF_NAME CI_COMMIT_BRANCH",
			"CI_MERGE_REQUEST_TARGET_BRANCH_NAME CI_DEFAULT_BRANCH", "", "CI_PIPELINE_ID",
		},
		{"CIRCLECI", "CIRCLE_SHA1", "CIRCLE_BRANCH", "", "", "CIRCLE_WORKFLOW_ID"},
		{"BUILDKITE", "BUILDKITE_COMMIT", "BUILDKITE_BRANCH", "BUILDKITE_PULL_REQUEST_BASE_BRANCH BUILDKITE_PIPELINE_DEFAULT_BRANCH", "", "BUILDKITE_BUILD_ID BUILDKITE_RETRY_COUNT"},
		{"JENKINS_URL", "GIT_COMMIT", "CHANGE_BRANCH BRANCH_NAME GIT_BRANCH", "CHANGE_TARGET", "", "BUILD_TAG"},
		{
			"TF_BUILD", "SYSTEM_PULLREQUEST_SOURCECOMMITID BUILD_SOURCEVERSION", "SYSTEM_PULLREQUEST_SOURCEBRANCH BUILD_SOURCEBRANCH",
			"SYSTEM_PULLREQUEST_TARGETBRANCH", "AGENT_OS", "BUILD_BUILDID SYSTEM_JOBATTEMPT",
		},
	}
}

// readCI returns what the CI service in the environment says, or nothing.
func (s *Service) readCI() ci {
	values := func(variables string) (set []string) {
		for variable := range strings.FieldsSeq(variables) {
			if value := s.getenv(variable); value != "" {
				set = append(set, value)
			}
		}
		return set
	}
	first := func(variables string) string { return append(values(variables), "")[0] }
	for _, service := range ciServices() {
		if first(service.marker) == "" {
			continue
		}
		found := ci{
			commit: first(service.commit), branch: branchName(first(service.branch)), baseBranch: branchName(first(service.baseBranch)),
			environment: strings.ToLower(first(service.environment)), key: strings.Join(values(service.key), "-"),
		}
		if head := pullRequestHead(s.getenv("GITHUB_EVENT_PATH")); head != "" {
			found.commit = head // GITHUB_SHA is a merge that exists for this run alone.
		}
		return found
	}
	return ci{}
}

func branchName(ref string) string {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", "origin/"} {
		ref = strings.TrimPrefix(ref, prefix)
	}
	return ref
}

// pullRequestHead returns the head commit in a GitHub event, or "" for another kind of event.
func pullRequestHead(eventFile string) string {
	var event struct {
		PullRequest struct {
			Head struct{ SHA string }
		} `json:"pull_request"`
	}
	data, err := plaintext.ReadFile(eventFile, 32<<20)
	if err != nil || json.Unmarshal(data, &event) != nil {
		return ""
	}
	return event.PullRequest.Head.SHA
}
