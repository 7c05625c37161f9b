package executor

import (
	"encoding/json"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/sdk"
)

var PlainDetails = plainDetails

func ReviewSchema(details json.RawMessage) json.RawMessage {
	return newReviewer(PrimaryReview, catalog.Profile{Description: sdk.Description{DetailsSchema: details}}).schema
}
