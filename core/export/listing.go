package export

import (
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// listing is code that a reader may copy.
type listing struct {
	Title string
	// Code has the text as its quote.
	Code report.Location
}

func newListing(title string, firstLine int, text string) listing {
	return listing{title, report.Location{StartLine: firstLine, EndLine: firstLine + strings.Count(text, "\n"), Quote: text}}
}

func (i *item) listFix() {
	for _, edit := range i.Fix {
		at := place(report.Location{Path: edit.Path, StartLine: edit.StartLine, EndLine: edit.EndLine})
		if edit.Text == "" {
			i.Listings = append(i.Listings, listing{Title: "Fix: delete " + at})
		} else {
			i.Listings = append(i.Listings, newListing("Fix: replace "+at+" with", edit.StartLine, edit.Text))
		}
	}
}

// addRemedies adds a finding's fix and its proof. A fix that the proof has refuted is not offered.
func (i *item) addRemedies(f review.Finding) {
	if f.FixRefuted() == "" {
		i.Fix = f.Fix
	}
	i.listFix()
	p := f.Proof
	if p == nil {
		return
	}
	account := capital(words(string(p.Status))) + ". " + p.Reason
	if beside := p.Beside(); beside != "" {
		account += " " + capital(sentence(beside))
	}
	if p.Runs == nil && p.Content != "" {
		account += fmt.Sprintf(" That was at %.12s, in an earlier review.", p.HeadSHA)
	}
	facts := []fact{{"Proof", account}}
	if len(p.Runs) > 0 && f.Reproduced() {
		facts = append(facts, fact{"Fails with", p.Runs[0].Detail})
	}
	if why := f.FixRefuted(); why != "" {
		facts = append(facts, fact{"No fix", "The suggested one is left out: " + sentence(why)})
	}
	i.Proof, i.Facts = p.Status, append(known(facts...), i.Facts...)
	if p.Content != "" {
		command := p.Command
		if p.Dir != "." {
			command += ", in " + p.Dir
		}
		i.Listings = append(i.Listings, newListing("Test: "+p.Path+" ("+command+")", 1, p.Content))
	}
}

// Retested says of a resolved finding that its test has passed on this head, if it has.
func Retested(f review.Finding) string {
	if f.Proof == nil || f.Proof.Runs == nil {
		return ""
	}
	return map[review.ProofStatus]string{review.NotReproduced: "Its test now passes.", review.Inconclusive: "No test shows that: the code that its test called is gone."}[f.Proof.Status]
}
