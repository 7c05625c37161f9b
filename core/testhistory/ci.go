package testhistory

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// ci is what a CI service says about a run.
type ci struct {
	isCI                        bool
	commit, branch, environment string
	// baseCommit is the base branch's, and before the branch's own before a push.
	baseBranch, baseCommit, before string
	// fork names the repository that a pull request comes from, where that is another.
	fork                     string
	key, pipeline, job, node string
	attempt, nodes           int
}

// variables reads the environment.
type variables func(string) string

func (get variables) all(names string) string {
	return plaintext.JoinGiven("-", lists.Map(strings.Fields(names), get)...)
}

func (get variables) first(names string) string {
	return cmp.Or(lists.Map(strings.Fields(names), get)...)
}

func (get variables) number(name string) int {
	number, _ := strconv.Atoi(get(name)) // Without one, times order the attempts.
	return number
}

// readCI returns what the CI service in the environment says, or nothing.
func readCI(get variables) (found ci) {
	switch {
	case get.first("GITHUB_ACTIONS GITHUB_SHA") != "":
		found = gitHub(get)
	case get.first("GITLAB_CI CI_COMMIT_SHA") != "":
		found = gitLab(get)
	case get("CIRCLECI") != "":
		found = ci{
			commit: get("CIRCLE_SHA1"), branch: get("CIRCLE_BRANCH"), key: get("CIRCLE_WORKFLOW_ID"), job: get("CIRCLE_JOB"),
			node: get("CIRCLE_NODE_INDEX"), nodes: get.number("CIRCLE_NODE_TOTAL"),
		}
	case get("BUILDKITE") != "":
		found = buildkite(get)
	case get("JENKINS_URL") != "":
		found = ci{
			commit: get("GIT_COMMIT"), branch: get.first("CHANGE_BRANCH BRANCH_NAME GIT_BRANCH"), baseBranch: get("CHANGE_TARGET"),
			fork: get("CHANGE_FORK"), key: get("BUILD_TAG"), pipeline: get("BUILD_TAG"), job: get("STAGE_NAME"),
		}
	case get("TF_BUILD") != "":
		found = azure(get)
	default:
		return ci{}
	}
	found.isCI, found.environment = true, strings.ToLower(found.environment)
	found.branch, found.baseBranch = BranchName(found.branch), BranchName(found.baseBranch)
	isRequest := get.first("GITHUB_HEAD_REF CI_MERGE_REQUEST_SOURCE_BRANCH_NAME BUILDKITE_PULL_REQUEST_BASE_BRANCH CHANGE_TARGET SYSTEM_PULLREQUEST_TARGETBRANCH") != ""
	if isRequest && found.branch == found.baseBranch { // No repository merges a branch into itself.
		found.fork = cmp.Or(found.fork, "fork")
	}
	return found
}

// Lane is the name under which the work on a branch, or with none given on the CI's, is recorded.
func Lane(branch string) string { return readCI(os.Getenv).lane(branch) }

// lane is the branch under which a run is recorded. A fork's is never one of the project's own.
func (c ci) lane(branch string) string {
	if branch = cmp.Or(BranchName(branch), c.branch); c.fork != "" && branch == c.branch && !strings.Contains(branch, ":") {
		return c.fork + ":" + branch
	}
	return branch
}

// BranchName is the branch that a ref such as refs/heads/main or origin/main stands for.
func BranchName(ref string) string {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", "origin/"} {
		ref = strings.TrimPrefix(ref, prefix)
	}
	return ref
}

type gitHubRepository struct {
	Name    string `json:"full_name"`
	Default string `json:"default_branch"`
}

type gitHubEvent struct {
	Before      string
	Forced      bool
	Repository  gitHubRepository
	PullRequest struct {
		Head, Base struct {
			SHA, Ref string
			Repo     gitHubRepository
		}
	} `json:"pull_request"`
	MergeGroup struct {
		SHA string `json:"base_sha"`
		Ref string `json:"base_ref"`
	} `json:"merge_group"`
	WorkflowRun struct {
		SHA    string           `json:"head_sha"`
		Branch string           `json:"head_branch"`
		Repo   gitHubRepository `json:"head_repository"`
	} `json:"workflow_run"`
}

func gitHub(get variables) ci {
	var event gitHubEvent
	if data, err := plaintext.ReadFile(get("GITHUB_EVENT_PATH"), 32<<20); err == nil {
		_ = json.Unmarshal(data, &event) // The variables stand in for what it does not tell.
	}
	head, base, earlier := event.PullRequest.Head, event.PullRequest.Base, event.WorkflowRun
	found := ci{
		commit:     cmp.Or(head.SHA, earlier.SHA, get("GITHUB_SHA")), // In a pull request, that is a merge that exists for this run alone.
		branch:     cmp.Or(get("GITHUB_HEAD_REF"), head.Ref, earlier.Branch, get.first("GITHUB_REF_NAME GITHUB_REF")),
		baseBranch: cmp.Or(get("GITHUB_BASE_REF"), base.Ref, event.MergeGroup.Ref, event.Repository.Default),
		baseCommit: cmp.Or(base.SHA, event.MergeGroup.SHA), environment: get("RUNNER_OS"), job: get.all("GITHUB_WORKFLOW GITHUB_JOB"),
		key: get.all("GITHUB_RUN_ID GITHUB_RUN_ATTEMPT"), pipeline: get("GITHUB_RUN_ID"), attempt: get.number("GITHUB_RUN_ATTEMPT"),
	}
	from, to := cmp.Or(head.Repo.Name, earlier.Repo.Name), cmp.Or(base.Repo.Name, event.Repository.Name, get("GITHUB_REPOSITORY"))
	if to != "" && !strings.EqualFold(from, to) {
		found.fork, _, _ = strings.Cut(from, "/")
	}
	if head.SHA == "" && !event.Forced && strings.Trim(event.Before, "0") != "" {
		found.before = event.Before
	}
	return found
}

// gitLab has no number for an attempt, but a retried job has a higher id.
func gitLab(get variables) ci {
	found := ci{
		commit:     get.first("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA CI_COMMIT_SHA"),
		branch:     get.first("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME CI_COMMIT_REF_NAME CI_COMMIT_BRANCH"),
		baseBranch: get.first("CI_MERGE_REQUEST_TARGET_BRANCH_NAME CI_DEFAULT_BRANCH"),
		baseCommit: get.first("CI_MERGE_REQUEST_TARGET_BRANCH_SHA CI_MERGE_REQUEST_DIFF_BASE_SHA"),
		key:        get("CI_PIPELINE_ID"), node: get("CI_NODE_INDEX"),
		job: regexp.MustCompile(` \d+/\d+$`).ReplaceAllString(get("CI_JOB_NAME"), ""),
	}
	if found.job != get("CI_JOB_NAME") { // The jobs of a matrix are counted too, but each has a name of its own.
		found.nodes = get.number("CI_NODE_TOTAL")
	}
	if found.job != "" {
		found.attempt = get.number("CI_JOB_ID")
	}
	if from := get("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"); from != get.first("CI_MERGE_REQUEST_PROJECT_PATH CI_PROJECT_PATH") {
		found.fork = from
	}
	return found
}

func buildkite(get variables) ci {
	found := ci{
		commit: get("BUILDKITE_COMMIT"), branch: get("BUILDKITE_BRANCH"),
		baseBranch: get.first("BUILDKITE_PULL_REQUEST_BASE_BRANCH BUILDKITE_MERGE_QUEUE_BASE_BRANCH BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
		baseCommit: get("BUILDKITE_MERGE_QUEUE_BASE_COMMIT"), node: get("BUILDKITE_PARALLEL_JOB"), nodes: get.number("BUILDKITE_PARALLEL_JOB_COUNT"),
		key: get.all("BUILDKITE_BUILD_ID BUILDKITE_RETRY_COUNT"), pipeline: get("BUILDKITE_BUILD_ID"), attempt: get.number("BUILDKITE_RETRY_COUNT"),
		job: cmp.Or(get.all("BUILDKITE_STEP_KEY BUILDKITE_LABEL"), get("BUILDKITE_STEP_ID")),
	}
	if from := store.ProjectName(get("BUILDKITE_PULL_REQUEST_REPO")); get("BUILDKITE_REPO") != "" && from != store.ProjectName(get("BUILDKITE_REPO")) {
		found.fork = from
	}
	return found
}

func azure(get variables) ci {
	found := ci{
		commit: get.first("SYSTEM_PULLREQUEST_SOURCECOMMITID BUILD_SOURCEVERSION"), branch: get.first("SYSTEM_PULLREQUEST_SOURCEBRANCH BUILD_SOURCEBRANCH"),
		baseBranch: get("SYSTEM_PULLREQUEST_TARGETBRANCH"), environment: get("AGENT_OS"), node: get("SYSTEM_JOBPOSITIONINPHASE"),
		key: get.all("BUILD_BUILDID SYSTEM_JOBATTEMPT"), pipeline: get("BUILD_BUILDID"), attempt: get.number("SYSTEM_JOBATTEMPT"),
		job: cmp.Or(get.all("SYSTEM_STAGENAME SYSTEM_PHASENAME SYSTEM_JOBNAME"), get.first("SYSTEM_JOBDISPLAYNAME SYSTEM_JOBID")),
	}
	if strings.EqualFold(get("SYSTEM_PULLREQUEST_ISFORK"), "true") {
		found.fork = "fork" + get("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER")
	}
	return found
}
