package evidence

import (
	"context"
	"fmt"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// Editable is the text of a file at the head, for a fix to be tried on. It refuses a file whose bytes are not that text.
func (c *Change) Editable(ctx context.Context, path string) (string, error) {
	source, err := c.Read(ctx, report.Head, path)
	if err != nil {
		return "", err
	}
	if source.blob != source.raw {
		return "", fmt.Errorf("%s is not plain UTF-8", path)
	}
	return source.CheckText(), nil
}
