# A real Gitea, and GitHub's published descriptions of its API, to which the mock of GitHub is held.
from_conda gitea gitea=1.25.5
expose gitea "$QA_ORCH_TOOLS/gitea/bin/gitea"
from_npm octokit @octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0
expose github-openapi.json "$QA_ORCH_TOOLS/octokit/node_modules/@octokit/openapi/generated/api.github.com.json"
expose github-graphql-schema "$QA_ORCH_TOOLS/octokit/node_modules/@octokit/graphql-schema"
