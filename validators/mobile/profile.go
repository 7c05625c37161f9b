// Package mobile is the mobile_reviewer profile, which covers React Native, Android and iOS.
package mobile

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/stack"
)

//go:embed checklist.md
var checklist string

// Profile returns the Mobile Reviewer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:          "mobile_reviewer",
			Version:     "1.0.0",
			DisplayName: "Mobile Reviewer",
			Focus:       "React Native and the native life cycle on Android and iOS",
			Checklist:   checklist,
			Paths:       paths,
		},
		Validate: stack.Validator("React Native, Android or iOS", paths, related),
	}
}

var (
	paths = []string{
		"*.swift", "*.kt", "*.m", "*.mm", "*.dart", "AndroidManifest.xml", "Info.plist", "Podfile",
		"*.android.*", "*.ios.*", "*.native.*",
	}
	// These are as common outside mobile apps, so they do not suggest the profile.
	related = []string{
		"*.js", "*.jsx", "*.ts", "*.tsx", "*.java", "*.h", "*.xml", "*.gradle", "*.kts", "*.pro",
		"*.plist", "*.entitlements", "*.pbxproj", "*.storyboard", "*.xib", "*.podspec", "app.json",
	}
)
