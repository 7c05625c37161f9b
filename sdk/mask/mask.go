// Package mask defines the marker that stands in for a secret's value in all text that
// leaves the tool. A module never sees a secret, but it can see that one was there.
package mask

import "strings"

const opening, closing = "[masked:", "]"

// Kinds that a check may want to treat apart. Every other kind names one vendor's
// token format, such as aws-access-key, and is rarely a false alarm.
const (
	// PrivateKey marks each line of a key's body.
	PrivateKey = "private-key"
	// URLPassword marks the password in scheme://user:password@host.
	URLPassword = "url-password"
	// Generic marks a random-looking value that is known only by a name such as "password".
	Generic = "generic-secret"
)

// Marker is the text that replaces a secret of the given kind, such as [masked:aws-access-key].
func Marker(kind string) string { return opening + kind + closing }

// Index is where the first marker in text starts, or -1. A marker that names no kind, [masked], counts too, as does one that is cut short.
func Index(text string) int {
	for at := 0; ; {
		before, rest, found := strings.Cut(text[at:], "[masked")
		if !found {
			return -1
		} else if rest == "" || strings.HasPrefix(rest, closing) || strings.HasPrefix(rest, ":") {
			return at + len(before)
		}
		at = len(text) - len(rest)
	}
}

// In says whether text holds a marker.
func In(text string) bool { return Index(text) >= 0 }

// Kinds lists the kind of each marker in text, in order.
func Kinds(text string) []string {
	var kinds []string
	for {
		_, rest, found := strings.Cut(text, opening)
		if !found {
			return kinds
		}
		text = strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz0123456789-")
		if kind := rest[:len(rest)-len(text)]; kind != "" && strings.HasPrefix(text, closing) {
			kinds = append(kinds, kind)
		}
	}
}
