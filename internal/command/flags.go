package command

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// CapFlag is a flag for a size that is zero only if it was not given.
func CapFlag(size *mem.Bytes) pflag.Value { return capFlag{size} }

type capFlag struct{ *mem.Bytes }

func (f capFlag) Set(text string) error {
	err := f.Bytes.Set(text)
	if err == nil && *f.Bytes == 0 {
		return errors.New("a cap must be above zero, as in 64MiB")
	}
	return err
}

func (f capFlag) String() string {
	if f.Bytes == nil || *f.Bytes == 0 {
		return ""
	}
	return f.Bytes.String()
}
