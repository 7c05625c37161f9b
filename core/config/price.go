package config

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// DefaultModel stands, among prices, for the model that a client uses when none is named.
const DefaultModel = "default"

// Price is what a model charges for a million tokens, in dollars. The cache's prices default to that of input.
type Price struct {
	Input      float64  `json:"input"`
	Output     float64  `json:"output"`
	CacheRead  *float64 `json:"cache_read,omitempty"`
	CacheWrite *float64 `json:"cache_write,omitempty"`
}

const priceForm = "give MODEL=INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] in dollars for a million tokens, such as sonnet=3,15,0.3,3.75"

func parsePrice(text string) (model string, price *Price, err error) {
	model, list, _ := strings.Cut(text, "=")
	if list == "none" && model != "" {
		return model, nil, nil
	}
	var figures [4]*float64
	parts := strings.Split(list, ",")
	sound := model != "" && len(parts) >= 2 && len(parts) <= len(figures)
	for i := 0; sound && i < len(parts); i++ {
		figure, err := strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		figures[i], sound = &figure, err == nil && isPrice(figure)
	}
	if !sound {
		return "", nil, fault.Errorf("%.60q is not a price; %s", text, priceForm)
	}
	return model, &Price{*figures[0], *figures[1], figures[2], figures[3]}, nil
}

func isPrice(figure float64) bool { return figure >= 0 && figure <= 1e9 }

// rates are the prices of input, output, the cache's reads and its writes.
func (p Price) rates() [4]float64 {
	return [4]float64{p.Input, p.Output, *cmp.Or(p.CacheRead, &p.Input), *cmp.Or(p.CacheWrite, &p.Input)}
}

// Of is the cost of a call. What was read from the cache and written to it is part of the input.
func (p Price) Of(input, output, read, written int64) (dollars float64) {
	for i, tokens := range []int64{input - read - written, output, read, written} {
		dollars += float64(max(tokens, 0)) * p.rates()[i]
	}
	return dollars / 1e6
}

func (p Price) String() string {
	r := p.rates()
	return fmt.Sprintf("$%g in, $%g out, $%g from the cache and $%g into it, for a million tokens", r[0], r[1], r[2], r[3])
}

// SetPrices applies changes such as "MODEL=3,15,0.3,3.75" and "MODEL=none".
func (p *Policy) SetPrices(texts []string) error {
	if p.Prices == nil {
		p.Prices = map[string]Price{}
	}
	for _, text := range texts {
		model, price, err := parsePrice(text)
		if err != nil {
			return err
		}
		if delete(p.Prices, model); price != nil {
			p.Prices[model] = *price
		}
	}
	return nil
}
