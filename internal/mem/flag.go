package mem

import "errors"

// Flag is a command-line flag for a size whose zero stands for a default, and so cannot be given.
type Flag struct{ *Bytes }

// Set implements flag.Value.
func (f Flag) Set(text string) error {
	err := f.Bytes.Set(text)
	if err == nil && *f.Bytes == 0 {
		return errors.New("it must be above zero, as in 64MiB")
	}
	return err
}

func (f Flag) String() string {
	if f.Bytes == nil || *f.Bytes == 0 {
		return ""
	}
	return f.Bytes.String()
}
