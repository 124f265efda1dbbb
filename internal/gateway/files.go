package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

const (
	maxInputBytes = 1 << 40
	// uploadBuffer is what a store holds of an upload at a time.
	uploadBuffer = 8 << 20
)

// Missing returns the digests that a tenant has not uploaded, each once.
func (g *Gateway) Missing(ctx context.Context, tenant string, digests []string) ([]string, error) {
	if len(digests) > job.MaxInputs {
		return nil, refuse(job.ReasonTooLarge, "%d digests are more than the limit of %d", len(digests), job.MaxInputs)
	}
	for _, sum := range digests {
		if err := job.ValidateDigest(sum); err != nil {
			return nil, invalid(err)
		}
	}
	sizes, err := g.sightings.InputSizes(ctx, g.Store, tenant, digests)
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(digests))), func(sum string) bool {
		_, present := sizes[sum]
		return present
	}), err
}

// Upload keeps content as a tenant's input, if it has the digest.
func (g *Gateway) Upload(ctx context.Context, tenant, sum string, content io.Reader) error {
	if err := job.ValidateDigest(sum); err != nil {
		return invalid(err)
	}
	err := store.PutInput(ctx, g.Store, tenant, sum, content)
	if errors.Is(err, digest.ErrMismatch) {
		return refuse(job.ReasonMismatch, "%v", err)
	}
	return err
}

// Output opens one of a tenant's published outputs.
func (g *Gateway) Output(ctx context.Context, tenant, sum string) (_ io.ReadCloser, size int64, err error) {
	if err := job.ValidateDigest(sum); err != nil {
		return nil, 0, invalid(err)
	}
	key := store.OutputKey(tenant, sum)
	var content io.ReadCloser
	info, err := g.Store.Stat(ctx, key)
	if err == nil {
		content, err = g.Store.Read(ctx, key, 0, store.ToEnd)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = refuse(job.ReasonNotFound, "there is no output %s", sum)
	}
	return content, info.Size, err
}

func (g *Gateway) serveMissing(c call) error {
	message, release, err := g.readMessage(c)
	if err != nil {
		return err
	}
	defer release()
	// Two bytes of JSON can become sixteen, so the list is limited by its text first.
	if limit := int64(job.MaxInputs * 200); int64(len(message)) > limit {
		return errTooLarge(limit)
	}
	var asked job.Digests
	if err := json.Unmarshal(message, &asked); err != nil {
		return refuse(job.ReasonInvalid, `the body must be {"digests": ["sha256:..."]}: %v`, err)
	}
	missing, err := g.Missing(c.Context(), c.Tenant, asked.Digests)
	return c.reply(job.Digests{Digests: append([]string{}, missing...)}, err)
}

func (g *Gateway) serveUpload(c call) error {
	release, err := g.admitBody(c, maxInputBytes, uploadBuffer)
	if err != nil {
		return err
	}
	defer release()
	if err = g.Upload(c.Context(), c.Tenant, c.PathValue("digest"), c.Body); err == nil {
		c.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (g *Gateway) serveOutput(c call) error {
	content, size, err := g.Output(c.Context(), c.Tenant, c.PathValue("digest"))
	if err != nil {
		return err
	}
	defer content.Close()
	c.setHeader("Content-Type", "application/octet-stream")
	c.setHeader("Content-Disposition", "attachment")
	c.setHeader("Content-Length", strconv.FormatInt(size, 10))
	_, _ = io.Copy(c.ResponseWriter, content) // the declared length shows the caller a short copy
	return nil
}
