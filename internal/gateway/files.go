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

func (c call) digest() (string, error) {
	digest := c.PathValue("digest")
	if err := job.ValidateDigest(digest); err != nil {
		return "", refuse(http.StatusBadRequest, "%v", err)
	}
	return digest, nil
}

// missing returns the digests that a tenant has not uploaded, each once.
func (g *Gateway) missing(ctx context.Context, tenant string, digests []string) ([]string, error) {
	sizes, err := store.InputSizes(ctx, g.Store, tenant, digests)
	slices.Sort(digests)
	return slices.DeleteFunc(slices.Compact(digests), func(sum string) bool {
		_, present := sizes[sum]
		return present
	}), err
}

func (g *Gateway) listMissing(c call) error {
	body, err := c.readMessage()
	if err != nil {
		return err
	}
	var asked job.Digests
	err = json.Unmarshal(body, &asked)
	for i := 0; err == nil && i < len(asked.Digests); i++ {
		err = job.ValidateDigest(asked.Digests[i])
	}
	if err != nil {
		return refuse(http.StatusBadRequest, `the body must be {"digests": ["sha256:..."]}: %v`, err)
	}
	missing, err := g.missing(c.Context(), c.tenant, asked.Digests)
	if err == nil {
		c.reply(http.StatusOK, job.Digests{Digests: append([]string{}, missing...)})
	}
	return err
}

func (g *Gateway) upload(c call) error {
	sum, err := c.digest()
	if err == nil {
		err = c.limitBody(maxInputBytes)
	}
	if err == nil {
		err = store.PutInput(c.Context(), g.Store, c.tenant, sum, c.Body)
	}
	if errors.Is(err, digest.ErrMismatch) {
		return refuse(http.StatusUnprocessableEntity, "%v", err)
	} else if err == nil {
		c.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (g *Gateway) download(c call) error {
	digest, err := c.digest()
	if err != nil {
		return err
	}
	key := store.OutputKey(c.tenant, digest)
	info, err := g.Store.Stat(c.Context(), key)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(http.StatusNotFound, "there is no output %s", digest)
	} else if err != nil {
		return err
	}
	body, err := g.Store.Read(c.Context(), key, 0, store.ToEnd)
	if err != nil {
		return err
	}
	defer body.Close()
	c.setHeader("Content-Type", "application/octet-stream")
	c.setHeader("Content-Length", strconv.FormatInt(info.Size, 10))
	_, _ = io.Copy(c.ResponseWriter, body) // the declared length shows the caller a short copy
	return nil
}
