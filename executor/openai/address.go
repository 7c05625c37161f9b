package openai

import (
	"net/url"
	"regexp"
	"strings"
)

const (
	chatRoute = "/chat/completions"
	// azureVersion is the last dated release of Azure's API, for a deployment's address that names none.
	azureVersion = "2024-10-21"
)

// route is the address of chat completions. Azure's portal shows a resource's, a project's, a deployment's or the Responses API's.
func route(base url.URL) string {
	path := strings.TrimSuffix(strings.TrimRight(base.Path, "/"), chatRoute)
	unversioned := regexp.MustCompile(`^(?:/api/projects/[^/]+)?$|/openai(?:/v1)?(?:/responses)?$`)
	switch {
	case deployment(&base) != "":
		if base.RawQuery == "" {
			base.RawQuery = "api-version=" + azureVersion
		}
	case isAzure(&base) && unversioned.MatchString(path):
		path, base.RawQuery = unversioned.ReplaceAllString(path, "")+"/openai/v1", ""
	}
	base.Path, base.RawPath = strings.TrimSuffix(path, "/responses")+chatRoute, ""
	return base.String()
}

// isAzure knows Azure by its hosts, and behind a gateway by the form of its addresses.
func isAzure(base *url.URL) bool {
	return regexp.MustCompile(`(?i)\.((openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)|api\.cognitive\.microsoft\.com)$`).MatchString(base.Hostname()) ||
		base.Query().Has("api-version") || deployment(base) != ""
}

func deployment(base *url.URL) string {
	_, rest, _ := strings.Cut(base.Path, "/openai/deployments/")
	name, _, _ := strings.Cut(rest, "/")
	return name
}
