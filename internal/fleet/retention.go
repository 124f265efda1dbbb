package fleet

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skilleffect/skilleffect/internal/store"
)

const (
	day = 24 * time.Hour
	// An input is a copy, which its owner can upload again. A result is not, so it stays by default.
	defaultInputRetention = 30 * day
)

func addRetentionFlags(flags *pflag.FlagSet, keep *store.Retention) {
	flags.Var((*retentionFlag)(&keep.Inputs), "keep-inputs", "how long an input stays after the last job that named it, as in 12h, 7d or forever")
	flags.Var((*retentionFlag)(&keep.Results), "keep-results", "how long a job's verdict, outputs and history stay, as in 12h, 7d or forever")
}

type retentionFlag time.Duration

func (*retentionFlag) Type() string { return "TIME" }

func (f *retentionFlag) String() string {
	switch d := time.Duration(*f); {
	case d == 0:
		return "forever"
	case d%day == 0:
		return strconv.Itoa(int(d/day)) + "d"
	default:
		return d.String()
	}
}

func (f *retentionFlag) Set(text string) error {
	if text == "forever" {
		*f = 0
		return nil
	}
	d, err := time.ParseDuration(text)
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		d = time.Duration(days) * day
	}
	if err != nil || d < store.MinRetention {
		return errors.New("give a time of at least 1h, as in 12h or 7d, or forever")
	}
	*f = retentionFlag(d)
	return nil
}
