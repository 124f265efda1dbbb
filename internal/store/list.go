package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Walk implements Store.
func (d *Directory) Walk(ctx context.Context, dir string, visit func(key string, info Info) error) error {
	root, err := d.Path(dir)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && !entry.IsDir() {
			info, err = entry.Info()
		}
		if err != nil || info == nil {
			return errors.Join(ifPresent(err), ctx.Err())
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(dir+filepath.ToSlash(strings.TrimPrefix(path, root)), Info{info.Size(), info.ModTime()})
	})
}

// Delete implements Store.
func (d *Directory) Delete(ctx context.Context, key string) error {
	path, err := d.Path(key)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	return ifPresent(os.Remove(path))
}

// Walk implements Store.
func (s *S3) Walk(ctx context.Context, dir string, visit func(key string, info Info) error) error {
	name, err := s.name(dir)
	if err != nil {
		return err
	}
	pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: aws.String(*name + "/")})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return failure(dir, err)
		}
		for _, object := range page.Contents {
			info := Info{aws.ToInt64(object.Size), aws.ToTime(object.LastModified)}
			if err := visit(dir+strings.TrimPrefix(*object.Key, *name), info); err != nil {
				return err
			}
		}
	}
	return nil
}

// Delete implements Store.
func (s *S3) Delete(ctx context.Context, key string) error {
	name, err := s.name(key)
	if err != nil {
		return err
	}
	_, err = s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.bucket, Key: name})
	return failure(key, err)
}

func ifPresent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
