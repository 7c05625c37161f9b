package testreport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// each is a JSON array whose items are handed on as they are decoded.
type each[Item any] struct {
	start func()
	visit func(*Item)
}

func (e each[Item]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if token, err := in.ReadToken(); err != nil || token.Kind() != '[' {
		return cmp.Or(err, errUnknown)
	}
	for e.start(); in.PeekKind() != ']'; {
		var item Item
		if err := json.UnmarshalDecode(in, &item); err != nil {
			return err
		}
		e.visit(&item)
	}
	_, err := in.ReadToken()
	return err
}

// readJSON reads an object. The formats share no member that they give different types, so one pass tells them apart.
func (p *parser) readJSON() error {
	var document struct {
		CTRF ctrfResults `json:"results"`
		jestReport
		playwrightReport
		mochaReport
	}
	document.CTRF.Tests = each[ctrfTest]{func() { p.report.Format = "ctrf" }, p.addCTRF}
	err := p.decode(&document)
	switch {
	case err != nil:
		return err
	case p.report.Format == "ctrf":
		p.finishCTRF(&document.CTRF)
	case document.Files != nil && document.Success != nil:
		p.addJest(&document.jestReport)
	case document.Suites != nil && document.Config != nil:
		p.addPlaywright(&document.playwrightReport)
	case document.Tests != nil && document.Failures != nil:
		p.addMocha(&document.mochaReport)
	default:
		return errUnknown
	}
	return nil
}

func (p *parser) decode(document any) error {
	err := json.UnmarshalRead(p.in, document, lenient)
	syntax, isMalformed := errors.AsType[*jsontext.SyntacticError](err)
	mismatch, isMismatch := errors.AsType[*json.SemanticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is truncated; the runner may have been stopped while writing it")
	case isMalformed:
		return fmt.Errorf("the JSON is malformed at byte %d", syntax.ByteOffset)
	case isMismatch && p.report.Format == "":
		return errUnknown
	case isMismatch:
		return fmt.Errorf("the value at %s is not of the type that its format gives it", mismatch.JSONPointer)
	}
	return err
}

// startsLikeJSONReport knows the formats that show only once they are read whole.
func startsLikeJSONReport(head []byte) bool {
	start := compactStart(head)
	return plaintext.StartsWith(start, `{"numFailedTestSuites"`, `{"numTotalTestSuites"`, `{"stats":{"suites"`) ||
		plaintext.StartsWith(start, `{"config":{`) && bytes.Contains(head, []byte(`"forbidOnly"`))
}

// compactStart is how JSON starts, whatever its layout.
func compactStart(head []byte) string {
	return string(bytes.Join(bytes.Fields(lists.First(head, 100)), nil))
}
