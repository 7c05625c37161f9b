// Package sdk is the module ABI, for authors of reviewer profiles.
package sdk
