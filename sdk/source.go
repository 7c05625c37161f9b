//go:build !wasip1

package sdk

import "embed"

// Source is the SDK's own code, which `qa-orch profile new` copies into a project.
//
//go:embed abi.go doc.go lines.go profile.go serve.go
//go:embed report/check.go report/edit.go report/hunkrange.go report/report.go
var Source embed.FS
