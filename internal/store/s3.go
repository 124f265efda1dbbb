package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// firstPart is the size of an upload's first thousand parts. It doubles with
// each further thousand, because S3 allows 10,000.
const firstPart = 8 << 20

// S3 is a store in a bucket of a server that honours If-None-Match.
type S3 struct {
	client         *s3.Client
	bucket, prefix string
}

// OpenS3 opens s3://BUCKET[/PREFIX][?endpoint=URL&region=NAME&credentials=instance].
// Credentials and AWS_CA_BUNDLE come from the standard AWS variables and files. The instance
// metadata service is asked only with credentials=instance.
func OpenS3(ctx context.Context, address string) (*S3, error) {
	location, err := url.Parse(address)
	if err != nil || location.Host == "" || location.User != nil {
		return nil, errors.New("an S3 store is written s3://BUCKET/PREFIX, with its keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	query := location.Query()
	for name, values := range query {
		if name != "endpoint" && name != "region" && (name != "credentials" || values[0] != "instance") {
			return nil, fmt.Errorf("an S3 store takes endpoint=URL, region=NAME and credentials=instance, not this %q", name)
		}
	}
	if strings.Contains(query.Get("endpoint"), "@") { // errors quote the endpoint
		return nil, errors.New("an S3 endpoint takes no password; put the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	metadata := imds.ClientDisabled
	if query.Has("credentials") {
		metadata = imds.ClientDefaultEnableState
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithEC2IMDSClientEnableState(metadata))
	if err != nil {
		return nil, fmt.Errorf("reading the AWS settings: %w", err)
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("no credentials for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or add ?credentials=instance: %w", err)
	}
	client := s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(query.Get("region"), o.Region, "us-east-1")
		if endpoint := query.Get("endpoint"); endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		o.UsePathStyle = o.BaseEndpoint != nil
		// Objects are checked against their own digests, and other servers lack the newer checksums.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		// S3 answers so while a racing conditional write is undecided.
		o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict")
	})
	return &S3{client, location.Host, strings.Trim(location.Path, "/")}, nil
}

func (s *S3) name(key string) (*string, error) {
	return aws.String(path.Join(s.prefix, key)), checkKey(key)
}

func status(err error) int {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		return response.HTTPStatusCode()
	}
	return 0
}

func failure(key string, err error) error {
	if err == nil {
		return nil
	}
	if status(err) == http.StatusPreconditionFailed {
		err = fs.ErrExist
	} else if errors.As(err, new(*types.NoSuchKey)) || errors.As(err, new(*types.NotFound)) {
		err = fs.ErrNotExist
	}
	return fmt.Errorf("store: %s: %w", key, err)
}

// readPart refills part and reports whether body has ended.
func readPart(part *bytes.Buffer, body io.Reader, number int32) (last bool, err error) {
	part.Reset()
	size := int64(firstPart) << (number / 1000)
	n, err := part.ReadFrom(io.LimitReader(body, size))
	return n < size, err
}

// Create implements Store. It holds one part in memory at a time.
func (s *S3) Create(ctx context.Context, key string, body io.Reader) error {
	name, err := s.name(key)
	if err != nil {
		return err
	}
	var part bytes.Buffer
	last, err := readPart(&part, body, 1)
	if err != nil {
		return err
	}
	if !last {
		return failure(key, s.createInParts(ctx, name, &part, body))
	}
	_, err = s.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &s.bucket, Key: name, Body: bytes.NewReader(part.Bytes()), IfNoneMatch: aws.String("*"),
	})
	return failure(key, err)
}

func (s *S3) createInParts(ctx context.Context, name *string, part *bytes.Buffer, rest io.Reader) (err error) {
	upload, err := s.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: &s.bucket, Key: name})
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = s.client.AbortMultipartUpload(context.WithoutCancel(ctx), &s3.AbortMultipartUploadInput{
				Bucket: &s.bucket, Key: name, UploadId: upload.UploadId,
			})
		}
	}()
	var parts []types.CompletedPart
	for number := int32(1); part.Len() > 0; number++ {
		sent, err := s.client.UploadPart(ctx, &s3.UploadPartInput{
			Bucket: &s.bucket, Key: name, UploadId: upload.UploadId,
			PartNumber: aws.Int32(number), Body: bytes.NewReader(part.Bytes()),
		})
		if err != nil {
			return err
		}
		parts = append(parts, types.CompletedPart{ETag: sent.ETag, PartNumber: aws.Int32(number)})
		if _, err := readPart(part, rest, number+1); err != nil {
			return err
		}
	}
	_, err = s.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
		Bucket: &s.bucket, Key: name, UploadId: upload.UploadId, IfNoneMatch: aws.String("*"),
		MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
	return err
}

// Read implements Store.
func (s *S3) Read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	name, err := s.name(key)
	if err != nil {
		return nil, err
	}
	if length == 0 { // HTTP has no empty range
		_, err := s.Stat(ctx, key)
		return http.NoBody, err
	}
	span := fmt.Sprintf("bytes=%d-", offset)
	if length != ToEnd {
		span += fmt.Sprint(offset + length - 1)
	}
	object, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: name, Range: &span})
	if status(err) == http.StatusRequestedRangeNotSatisfiable {
		return http.NoBody, nil
	} else if err != nil {
		return nil, failure(key, err)
	}
	return object.Body, nil
}

// Stat implements Store.
func (s *S3) Stat(ctx context.Context, key string) (Info, error) {
	name, err := s.name(key)
	if err != nil {
		return Info{}, err
	}
	head, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket, Key: name})
	if err != nil {
		return Info{}, failure(key, err)
	}
	return Info{aws.ToInt64(head.ContentLength), aws.ToTime(head.LastModified)}, nil
}

// DeleteAll implements Store.
func (s *S3) DeleteAll(ctx context.Context, dir string) error {
	return s.Walk(ctx, dir, func(key string, _ Info) error { return s.Delete(ctx, key) })
}
