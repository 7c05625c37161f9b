package secret

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

const (
	// A run of base64 is part of a key if it is as long as a key's usual lines, or shorter but unlike a name.
	fullKeyLine, shortestKeyLine = 60, 20
	// widestKeyGap allows for indentation, quotes and header lines between two lines of a body.
	widestKeyGap = 200
)

func keyRules() []rule {
	return slices.Concat(
		on("-----BEGIN", (*scan).privateKey),
		// "PRIVATE KEY" in base64, at each of the three places that it can have in a group of bytes.
		on("UFJJVkFURSBLRVk BSSVZBVEUgS0VZ QUklWQVRFIEtFW", encodedKey(mask.PrivateKey)),
		// How the DER of RSA, EC and Ed25519 keys, and OpenSSH's format, start where their marker lines were dropped.
		on("IBADANBgkqhkiG9w0BAQEFAAS IBAAKCA IBAAKBg IBAAJBA MIGHAgEAMBMG MHcCAQEEI MC4CAQAwBQYDK2V b3BlbnNzaC1rZXktdjE", encodedKey(unaccused)),
	)
}

// encodedKey masks the base64 around a trigger, over as many lines as it is wrapped.
func encodedKey(kind string) func(*scan, int) {
	return func(s *scan, at int) {
		if at < s.encodedEnd {
			return
		}
		start := s.runStart(at, func(c byte) bool { return isBase64(c) && c != '=' })
		if start > 0 && s.text[start-1] == '\\' {
			start++ // The n of \n is no part of it.
		}
		end := s.runEnd(at, isBase64)
		for least := fullKeyLine; end-start >= least; least = 2 {
			s.add(start, end, kind)
			s.encodedEnd = end
			gap := keyGap().FindString(s.after(end))
			if end-start < fullKeyLine || gap == "" || s.text[end-1] == '=' {
				return
			}
			start = end + len(gap)
			if end = s.runEnd(start, isBase64); end-start < fullKeyLine && !lineEnd().MatchString(s.after(end)) {
				return
			}
		}
	}
}

var (
	keyGap  = lazy.Regexp(`^(?:\\n)?["']?[ +\\]*\r?\n[ \t+]*["']?|^\\n`)
	lineEnd = lazy.Regexp(`^(?:["'\r\n]|\\n|$)`)
)

// privateKey finds the body of a PEM or PGP key, also where its lines are quoted, indented or joined by \n.
// Only the base64 is masked, so that code cannot hide between the two marker lines.
func (s *scan) privateKey(at int) {
	text := s.text
	label := text[at+len("-----BEGIN"):]
	label = label[:runLength(label, func(c byte) bool { return c == ' ' || c == '+' || isAlphanumeric(c) })]
	if !strings.Contains(label, "PRIVATE KEY") && !strings.Contains(label, "PRIVATE+KEY") { // As a form spells it.
		return
	}
	var body []span
	start := at + len("-----BEGIN") + len(label)
	for i, bodyEnd := start, start; i < len(text) && i-bodyEnd < widestKeyGap; {
		if strings.HasPrefix(text[i:], "-----END") || strings.HasPrefix(text[i:], "-----BEGIN") {
			break
		}
		size := runLength(text[i:], isBase64)
		if size == 0 {
			if text[i] == '\\' {
				i++ // The n of \n is no part of the body.
			}
			i++
			continue
		}
		run := span{i, i + size, mask.PrivateKey}
		if i += size; isKeyLine(text[run.start:run.end]) || body != nil && size > 1 && endsBody(text[i:]) {
			body, bodyEnd = append(body, run), i
		}
	}
	s.found = append(s.found, body...)
}

func isKeyLine(run string) bool {
	return len(run) >= fullKeyLine || len(run) >= shortestKeyLine && !isCamelCase(run)
}

// endsBody says whether only punctuation, or PGP's checksum, is left before the closing marker.
func endsBody(rest string) bool {
	gap, _, found := strings.Cut(rest[:min(len(rest), widestKeyGap)], "-----END")
	gap = strings.NewReplacer(`\n`, "", `\r`, "").Replace(gap)
	gap = strings.Trim(gap, " \t\r\n\"'`+,\\#/*")
	return found && (gap == "" || len(gap) == 5 && gap[0] == '=')
}
