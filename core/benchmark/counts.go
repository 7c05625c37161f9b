package benchmark

// Counts adds up the verdicts of some runs. Gold counts once for each run of its case.
type Counts struct {
	Candidates     int `json:"candidates"`
	Matched        int `json:"matched"`
	ValidUnlisted  int `json:"valid_unlisted"`
	FalsePositives int `json:"false_positives"`
	Duplicates     int `json:"duplicates"`
	Unverified     int `json:"unverified"`
	Gold           int `json:"gold"`
	GoldMatched    int `json:"gold_matched"`
}

func (c *Counts) add(other *Counts) {
	c.Candidates += other.Candidates
	c.Matched += other.Matched
	c.ValidUnlisted += other.ValidUnlisted
	c.FalsePositives += other.FalsePositives
	c.Duplicates += other.Duplicates
	c.Unverified += other.Unverified
	c.Gold += other.Gold
	c.GoldMatched += other.GoldMatched
}

// caseCounts returns the counts of each case that ran.
func (c *configuration) caseCounts() (cases []Counts) {
	for i, runs := range c.runs {
		var total Counts
		for _, run := range runs {
			total.add(&Counts{
				Candidates: len(run.Candidates), Matched: run.count(Matched), ValidUnlisted: run.count(ValidUnlisted),
				FalsePositives: run.count(FalsePositive), Duplicates: run.count(Duplicate), Unverified: run.count(Unverified),
				Gold: len(c.dataset.Cases[i].Gold), GoldMatched: len(run.found()),
			})
		}
		if len(runs) > 0 {
			cases = append(cases, total)
		}
	}
	return cases
}

// unjudged says that there are candidates and that none has a verdict, so that nothing is known of their quality.
func (c Counts) unjudged() bool { return c.Candidates > 0 && c.Unverified == c.Candidates }

func (c Counts) precision() *float64 { return ratio(c.Matched+c.ValidUnlisted, c.Candidates) }
func (c Counts) recall() *float64    { return ratio(c.GoldMatched, c.Gold) }

func (c Counts) goldPrecision() *float64 { return ratio(c.GoldMatched, c.GoldMatched+c.FalsePositives) }

// f1 is the harmonic mean of goldPrecision and recall.
func (c Counts) f1() *float64 { return ratio(2*c.GoldMatched, c.GoldMatched+c.FalsePositives+c.Gold) }

// Quality holds one value for each of the four measures.
type Quality[T any] struct {
	Precision     *T `json:"precision"`
	Recall        *T `json:"recall"`
	GoldPrecision *T `json:"gold_precision"`
	F1            *T `json:"f1"`
}

type measure func(Counts) *float64

// derive computes something from each figure of q, and the measure that gave it.
func derive[T any](q Quality[float64], from func(figure *float64, m measure) *T) Quality[T] {
	return Quality[T]{
		from(q.Precision, Counts.precision), from(q.Recall, Counts.recall),
		from(q.GoldPrecision, Counts.goldPrecision), from(q.F1, Counts.f1),
	}
}
