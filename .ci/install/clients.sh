# The real Codex and Claude Code programs, which tests run against scripted loopback servers.
from_npm clients @openai/codex@0.177.4 @anthropic-ai/claude-code@2.1.358

clients=$QA_ORCH_TOOLS/clients/node_modules
platform=$(node --print 'process.platform + "-" + process.arch')
expose codex "$clients/@openai/codex-$platform"/vendor/*/bin/codex
expose claude "$clients/@anthropic-ai/claude-code-$platform/claude"
