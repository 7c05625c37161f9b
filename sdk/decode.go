package sdk

import "encoding/json"

func decodeRequest(text string) (request Request, err error) {
	err = json.Unmarshal([]byte(text), &request)
	return request, err
}
