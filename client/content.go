package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
)

// Content is the bytes of a file that a program may read.
type Content struct {
	open func() (io.ReadCloser, error)
	// known has the size and digest once they can no longer change.
	known *Input
}

// Files gives each path that a program may open its content. Nothing else exists for the program.
type Files map[string]Content

// FromBytes is content in memory.
func FromBytes(data []byte) Content {
	return Content{open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

// FromString is text in memory.
func FromString(text string) Content { return FromBytes([]byte(text)) }

// FromFile is a local file. Each call that uses it reads it to find its
// digest, and uploads it if the server lacks that. Put saves the reading.
func FromFile(name string) Content {
	return Content{open: func() (io.ReadCloser, error) { return os.Open(name) }}
}

func (content Content) describe(name string) (Input, error) {
	if content.known != nil {
		input := *content.known
		input.Path = name
		return input, nil
	}
	if content.open == nil {
		return Input{}, errors.New("it has no content; use FromBytes, FromString or FromFile")
	}
	reader, err := content.open()
	if err != nil {
		return Input{}, err
	}
	defer reader.Close()
	return Describe(name, reader)
}

// Put uploads content if the server lacks it, and returns those very bytes as
// content that is not read again, whatever becomes of a local file.
func (c *Client) Put(ctx context.Context, content Content) (Content, error) {
	input, err := content.describe("the content")
	if err != nil {
		return Content{}, err
	}
	missing, err := c.Missing(ctx, []string{input.Identity})
	if err == nil {
		err = c.uploadAll(ctx, []Input{input}, missing, func(Input) (io.ReadCloser, error) { return content.open() })
	}
	if err != nil {
		return Content{}, err
	}
	return Content{content.open, &input}, nil
}

// describe returns the files as a proposal names them, and a way to upload each.
func (files Files) describe() ([]Input, Opener, error) {
	var inputs []Input
	byPath := map[string]Content{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		clean := path.Clean(name)
		if _, taken := byPath[clean]; taken {
			return nil, nil, fmt.Errorf("two of the files are at %q", clean)
		}
		input, err := files[name].describe(clean)
		if err != nil {
			return nil, nil, fmt.Errorf("the file %q: %w", name, err)
		}
		inputs, byPath[clean] = append(inputs, input), files[name]
	}
	return inputs, func(input Input) (io.ReadCloser, error) { return byPath[input.Path].open() }, nil
}
