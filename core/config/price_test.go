package config

import "testing"

func TestPrices(t *testing.T) {
	for text, want := range map[string]float64{"m=3,15": 4.5, "m=3, 15, 0.5": 3.5, "m=3,15,0.5,4": 4} {
		var p Policy
		if err := p.SetPrices([]string{text}); err != nil || p.Prices["m"].Of(1_000_000, 100_000, 400_000, 500_000) != want {
			t.Errorf("%s: got %v, %v", text, p.Prices, err)
		}
	}
	for _, text := range []string{"3,15", "=3,15", "m=3", "m=3,NaN", "m=3,-1", "m=$3,$15", "m=1,2,3,4,5"} {
		if new(Policy).SetPrices([]string{text}) == nil {
			t.Errorf("%s was taken", text)
		}
	}
}
